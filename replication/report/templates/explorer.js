// Rankings and intervals come from Python. This chooses one, shows it, and offers just that for download.
(() => {
  const boards = JSON.parse(document.getElementById("boards").textContent);
  const part = (name) => document.getElementById(`explorer-${name}`);
  const DASHES = ["", "7 3", "2 3", "9 3 2 3", "4 4", "1 2"];
  const ALL = "all";
  const HEIGHT = 290;
  const LABELS = { task: "Task", input: "Vectors", size: "Size", classifier: "Classifier", kind: "Methods", corpora: "Corpora" };
  const inAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  // Only what the reader chose is kept, so that one task's usual values do not carry over to another.
  let asked = inAddress();

  function add(parent, tag, text = "", attributes = {}) {
    const isDrawn = tag === "svg" || parent instanceof SVGElement;
    const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    element.textContent = text;
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return parent.appendChild(element);
  }

  // Whatever the choice lacks, or names wrongly, gets its usual value.
  function chosen() {
    const options = { task: [...new Set(boards.map((board) => board.task))] };
    const state = { sort: asked.sort, order: asked.order, method: asked.method, plot: asked.plot };
    const pick = (name, usual) => (state[name] = [asked[name], usual, options[name][0]].find((one) => options[name].includes(one)));
    pick("task");
    options.input = boards.filter((board) => board.task === state.task).map((board) => board.input);
    pick("input");
    const board = boards.find((one) => one.task === state.task && one.input === state.input);
    Object.assign(options, board.options, { corpora: [...board.options.corpora, ...board.corpora] });
    for (const name of Object.keys(board.options)) pick(name, board.usual[name]);
    return { board, state, options };
  }

  // The address only mirrors the choice, since a sandboxed frame may not change its address.
  function go(changes) {
    asked = Object.fromEntries(Object.entries({ ...asked, ...changes }).filter(([, value]) => value));
    if (self === top) history.pushState(null, "", `#${new URLSearchParams(asked)}`);
    show();
  }

  function ranking(board, state, size) {
    const found = board.parts[`${size}|${state.classifier}`];
    const stored = found.rankings[`${state.kind}|${state.corpora}`] ?? onOneCorpus(board, state, found, size);
    const hasBaseline = stored.rows.some(([index, , score]) => index === board.baseline && score != null);
    const rows = stored.rows.map(([index, rank = null, score = null, difference = null, low = null, high = null]) => {
      const [fit, query, bytes, model] = board.methods[index].competes ? found.costs[state.corpora][index] : [];
      const counts = Object.entries(found.notes[index]).map(([text, where]) => [text, where.filter((one) => stored.corpora.includes(one)).length]);
      const notes = counts.filter(([, count]) => count).map(([text, count]) => (stored.corpora.length > 1 ? `${text} on ${count} of ${stored.corpora.length} corpora` : text));
      if (index === board.baseline && hasBaseline) difference = 0;
      const sizes = { model, query, fit, bytes: board.unit === "bytes" ? bytes : null, recipe: found.recipes[index] };
      return { ...board.methods[index], index, rank, score, difference, low, high, notes, ...sizes };
    });
    rows.filter((row) => row.rank !== null).forEach((row, place) => (row.place = place + 1));
    return { ...stored, rows };
  }

  function onOneCorpus(board, state, found, size) {
    const corpus = board.corpora.indexOf(state.corpora);
    const scores = found.scores.map((ofMethod) => ofMethod[corpus] ?? null);
    const rivals = [...scores.keys()].filter((index) => board.methods[index].competes && [ALL, board.methods[index].kind].includes(state.kind));
    const ranked = rivals.filter((index) => scores[index] !== null).sort((one, other) => board.direction * (scores[other] - scores[one]));
    const lacking = rivals.filter((index) => scores[index] === null);
    const references = [...scores.keys()].filter((index) => !board.methods[index].competes && scores[index] !== null);
    const base = scores[board.baseline] ?? null;
    const rows = [...ranked, ...lacking, ...references].map((index) => {
      const difference = base === null || scores[index] === null ? null : scores[index] - base;
      return [index, ranked.indexOf(index) + 1 || null, scores[index], difference];
    });
    const where = size === ALL ? "averaged over the sizes" : `at ${size} ${board.unit}`;
    let advice = `No method has results on ${state.corpora} ${where}.`;
    if (ranked.length) {
      advice = `On ${state.corpora}, ${where}, ${board.methods[ranked[0]].name} has the best score (${board.metric} ${scores[ranked[0]].toFixed(3)}). `;
      advice += "One corpus gives no interval, so a small lead may be chance.";
      if (lacking.length) advice += ` Not ranked, for lack of a result: ${lacking.map((index) => board.methods[index].name).join(", ")}.`;
    }
    return { rows, advice, corpora: [corpus] };
  }

  function spelt(board, name, value) {
    if (value === ALL) return name === "size" || name === "classifier" ? "mean of all" : ALL;
    return name === "size" ? `${value} ${board.unit}` : value;
  }

  function showMenus(board, state, options) {
    for (const [name, label] of Object.entries(LABELS)) {
      let select = part("menus").elements[name];
      if (!select) {
        select = add(add(part("menus"), "label", label), "select", "", { name });
        select.addEventListener("change", () => go({ [name]: select.value }));
      }
      select.replaceChildren();
      options[name].forEach((value) => add(select, "option", spelt(board, name, value), { value }));
      select.value = state[name];
      select.parentElement.hidden = options[name].length < 2;
    }
  }

  const signed = (value) => ["−", "", "+"][Math.sign(Number(value.toFixed(3))) + 1] + Math.abs(value).toFixed(3);
  const scaled = (value, units) => {
    const [factor, unit] = units.findLast(([least]) => value >= least) ?? units[0];
    return `${Number((value / factor).toPrecision(2))} ${unit}`;
  };
  const seconds = (value) => scaled(value, [[1e-6, "µs"], [1e-3, "ms"], [1, "s"]]);

  // `best` is the direction of the first click: 1 if the lowest value is the best. `unit` is that of the CSV file.
  function columns(board, found) {
    const all = [
      { key: "place", heading: "#", best: 1, spell: String },
      { key: "name", heading: "method", best: 1 },
      { key: "score", heading: board.metric, best: -board.direction, spell: (value) => value.toFixed(3) },
      { key: "difference", heading: `minus ${board.methods[board.baseline]?.name}`, best: -board.direction, spell: signed },
      { key: "rank", heading: "mean rank", best: 1, spell: (value) => value.toFixed(1) },
      { key: "bytes", heading: "bytes", best: 1, spell: String },
      { key: "model", heading: "model size", unit: "bytes", best: 1, spell: (value) => scaled(value, [[1, "B"], [1e3, "kB"], [1e6, "MB"], [1e9, "GB"]]) },
      { key: "query", heading: "query time", unit: "s", best: 1, spell: seconds },
      { key: "fit", heading: "fit time", unit: "s", best: 1, spell: seconds },
    ];
    return all.filter(({ key }) => found.rows.some((row) => row[key] != null) && (key !== "rank" || found.corpora.length > 1));
  }

  // Returns the rows in the order in which they are shown.
  function showTable(board, state, found, shown, plotted) {
    const sorted = shown.find(({ key }) => key === state.sort);
    const direction = state.order === "descending" ? -1 : 1;
    const rows = [...found.rows];
    if (sorted) {
      rows.sort((one, other) => {
        const [a, b] = [one[sorted.key], other[sorted.key]];
        if (a == null || b == null) return (a == null) - (b == null); // blanks go last in either direction
        return direction * (sorted.spell ? a - b : a.localeCompare(b));
      });
    }
    part("table").replaceChildren();
    const head = add(add(part("table"), "thead"), "tr");
    for (const column of shown) {
      const cell = add(head, "th", "", { scope: "col", class: column.spell ? "number" : "name" });
      if (column === sorted) cell.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      const next = column === sorted ? -direction : column.best;
      add(cell, "button", column.heading, { id: `sort-${column.key}` }).onclick = () => go({ sort: column.key, order: next > 0 ? "ascending" : "descending" });
    }
    const body = add(part("table"), "tbody");
    for (const row of rows) {
      const line = add(body, "tr", "", { class: row.owner === "yours" || row.name === state.method ? "marked" : "" });
      for (const { key, spell } of shown) {
        const cell = add(line, "td", spell && row[key] != null ? spell(row[key]) : "", { class: spell ? `number ${key}` : key });
        if (key === "difference" && row.low !== null) add(cell, "small", `${signed(row.low)} to ${signed(row.high)}`);
        if (key === "name") showName(cell, row, state, plotted);
      }
      if (row.name !== state.method) continue;
      const about = add(add(add(body, "tr", "", { class: "about" }), "td", "", { colspan: shown.length }), "div", row.about);
      const lines = { Settings: row.settings, Source: row.source, Note: row.notes.join("; ") };
      for (const [label, text] of Object.entries(lines)) if (text) add(about, "div", `${label}: ${text}.`);
    }
    return rows;
  }

  function showName(cell, row, state, plotted) {
    if (row.competes) {
      const box = add(cell, "input", "", { type: "checkbox", id: `plot-${row.index}`, "aria-label": `Plot ${row.name}` });
      box.checked = plotted.includes(row.name);
      box.onchange = () => go({ plot: JSON.stringify(box.checked ? [...plotted, row.name] : plotted.filter((name) => name !== row.name)) });
    }
    const isOpen = row.name === state.method;
    add(cell, "button", row.name, { id: `method-${row.index}`, "aria-expanded": isOpen }).onclick = () => go({ method: isOpen ? "" : row.name });
    const tags = [row.owner, row.kind === "unsupervised" ? "" : row.kind, row.score === null ? "not ranked" : "", row.notes.length ? "see note" : ""];
    for (const tag of tags.filter(Boolean)) add(cell, "span", tag, { class: "tag" });
    if (row.recipe) add(cell, "small", row.recipe);
  }

  // The names that the reader ticked, or else the reader's own methods, the first three and the baseline.
  function toPlot(board, state, found) {
    const isTicked = (method) => state.plot?.includes(JSON.stringify(method.name));
    const usual = found.rows.filter((row) => row.owner === "yours" || row.place <= 3 || row.index === board.baseline);
    return (state.plot === "[]" || board.methods.some(isTicked) ? board.methods.filter(isTicked) : usual).map((method) => method.name);
  }

  // One SVG with its title and legend, so that the download is all of it.
  function showPlot(board, state, found, plotted, title) {
    const sizes = board.options.size.filter((size) => size !== ALL).map(Number);
    part("plot").replaceChildren();
    const curves = new Map();
    for (const size of sizes) {
      for (const row of ranking(board, state, size).rows.filter((one) => one.rank !== null)) {
        curves.set(row.index, [...(curves.get(row.index) ?? []), [size, row.score]]);
      }
    }
    if (!curves.size) return;
    const coloured = [...curves.keys()].filter((index) => plotted.includes(board.methods[index].name));
    const references = found.rows.filter((row) => row.kind === "no reduction" && row.score !== null);
    const framed = (coloured.length ? coloured : [...curves.keys()]).flatMap((index) => curves.get(index).map(([, score]) => score));
    framed.push(...references.map((row) => row.score));
    const margin = 0.12 * (Math.max(...framed) - Math.min(...framed)) || 0.02;
    const [low, high] = [Math.min(...framed) - margin, Math.max(...framed) + margin];
    const [width, left, bottom] = [Math.max(part("plot").clientWidth, 280), 54, HEIGHT - 38];
    const span = Math.log(sizes.at(-1) / sizes[0]);
    const x = (size) => left + 20 + (width - left - 44) * (span ? Math.log(size / sizes[0]) / span : 0.5);
    const y = (score) => bottom - ((bottom - 6) * (score - low)) / (high - low);
    const svg = add(part("plot"), "svg", "", { width, role: "img", "font-size": 12, "font-family": "sans-serif", fill: "#333" });
    add(svg, "title", title);
    add(svg, "rect", "", { width: "100%", height: "100%", fill: "#fff" });
    if (state.size !== ALL) add(svg, "rect", "", { x: x(state.size) - 14, width: 28, y: 0, height: bottom, fill: "#e8f0f7" });
    const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5].find((one) => (high - low) / one <= 6) ?? 10;
    for (let tick = Math.ceil(low / step) * step; tick <= high; tick += step) {
      add(svg, "line", "", { x1: left, x2: width, y1: y(tick), y2: y(tick), stroke: "#e4e4e4" });
      add(svg, "text", String(Number(tick.toFixed(3))), { x: left - 5, y: y(tick) + 4, "text-anchor": "end" });
    }
    for (const size of sizes) add(svg, "text", String(size), { x: x(size), y: bottom + 15, "text-anchor": "middle" });
    add(svg, "text", board.unit === "bytes" ? "bytes per document" : board.unit, { x: (left + width) / 2, y: HEIGHT - 6, "text-anchor": "middle" });
    add(svg, "text", board.metric, { transform: `translate(12 ${bottom / 2}) rotate(-90)`, "text-anchor": "middle" });
    const frame = add(svg, "svg", "", { width, height: bottom }); // it cuts off the lines that leave the plot
    let [across, down] = [6, HEIGHT + 12];
    const explain = (name, look) => {
      const room = 42 + 7.2 * name.length;
      if (across > 6 && across + room > width) [across, down] = [6, down + 17];
      add(svg, "line", "", { x1: across, x2: across + 26, y1: down - 4, y2: down - 4, ...look });
      add(svg, "text", name, { x: across + 30, y: down, class: "legend" });
      across += room;
    };
    const draw = (points, look, name) => add(add(frame, "polyline", "", { points: points.join(" "), fill: "none", ...look }), "title", name);
    const placed = (index) => curves.get(index).map(([size, score]) => [x(size), y(score)]);
    const others = [...curves.keys()].filter((index) => !coloured.includes(index));
    others.forEach((index) => draw(placed(index), { stroke: "#c9c9c9" }, board.methods[index].name));
    for (const index of coloured) {
      const { name, colour, owner } = board.methods[index];
      const look = { stroke: colour, "stroke-dasharray": DASHES[index % DASHES.length], "stroke-width": owner === "yours" ? 3.5 : 2 };
      draw(placed(index), look, name);
      for (const [cx, cy] of placed(index)) add(frame, "circle", "", { cx, cy, r: 3.5, fill: colour });
      explain(name, look);
    }
    references.forEach((row, slot) => {
      const look = { stroke: "#111", "stroke-dasharray": slot ? "12 4" : "" };
      draw([[left, y(row.score)], [width, y(row.score)]], look, row.name);
      explain(row.name, look);
    });
    if (others.length) explain("others", { stroke: "#c9c9c9" });
    svg.setAttribute("height", down + 8);
  }

  function asCsv(rows, shown, choice) {
    const intervals = shown.some(({ key }) => key === "difference") ? ["low", "high"] : [];
    const header = [...Object.keys(choice), ...shown.map(({ heading, unit }) => (unit ? `${heading} (${unit})` : heading)), ...intervals, "recipe", "note"];
    const values = (row) => [...Object.values(choice), ...shown.map(({ key }) => row[key]), ...intervals.map((key) => row[key]), row.recipe, row.notes.join("; ")];
    // A spreadsheet would run a text that starts like a formula.
    const quoted = (value) => (typeof value === "string" ? `"${value.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"` : (value ?? ""));
    return [header, ...rows.map(values)].map((line) => line.map(quoted).join(",") + "\n").join("");
  }

  function asLatex(rows, shown, title) {
    const words = { "\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "<": "$<$", ">": "$>$", "−": "$-$", µ: "$\\mu$" };
    const escaped = (text) => text.replace(/[\\~^<>−µ&%$#_{}]/g, (mark) => words[mark] ?? `\\${mark}`);
    const line = (cells) => `${cells.map((text) => `{${escaped(text)}}`).join(" & ")} \\\\`;
    const body = rows.map((row) => line(shown.map(({ key, spell = String }) => (row[key] == null ? "" : spell(row[key])))));
    const layout = shown.map(({ spell }) => (spell ? "r" : "l")).join("");
    const table = [`\\begin{tabular}{${layout}}`, "\\toprule", line(shown.map(({ heading }) => heading)), "\\midrule", ...body, "\\bottomrule"];
    const fitted = "\\noindent\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{" + "%";
    return [`% ${title}`, "% Needs the packages booktabs and graphicx.", fitted, ...table, "\\end{tabular}}", ""].join("\n");
  }

  function show() {
    const focused = document.activeElement?.id;
    const { board, state, options } = chosen();
    const found = ranking(board, state, state.size);
    const named = Object.keys(LABELS).filter((name) => state[name] && (name !== "classifier" || options[name].length > 1));
    const choice = Object.fromEntries(named.map((name) => [LABELS[name].toLowerCase(), spelt(board, name, state[name])]));
    const title = Object.entries(choice).map((pair) => pair.join(": ")).join("; ");
    const [shown, plotted] = [columns(board, found), toPlot(board, state, found)];
    showMenus(board, state, options);
    part("advice").textContent = found.advice;
    part("count").textContent = found.corpora.length > 1 ? `Scores are means over ${found.corpora.length} corpora.` : "";
    const rows = showTable(board, state, found, shown, plotted);
    showPlot(board, state, found, plotted, title);
    const svg = part("plot").firstChild;
    const files = [["CSV", "csv", asCsv(rows, shown, choice)], ["LaTeX", "tex", asLatex(rows, shown, title)]];
    if (svg) files.push(["SVG", "svg", new XMLSerializer().serializeToString(svg)]);
    part("files").textContent = "Download this view: ";
    for (const [label, suffix, text] of files) {
      const name = Object.values(choice).join(" ").replace(/[^\p{L}\p{N}]+/gu, "_");
      add(part("files"), "a", label, { download: `${name}.${suffix}`, href: `data:application/octet-stream,${encodeURIComponent(text)}` });
    }
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  for (const name of ["popstate", "pageshow"]) {
    addEventListener(name, () => {
      if (self === top) asked = inAddress();
      show();
    });
  }
  addEventListener("resize", show);
  part("plot").closest("details")?.addEventListener("toggle", show); // a folded plot has no width
  show();
})();
