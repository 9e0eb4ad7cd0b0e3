// Rankings and intervals come from Python. This chooses one, draws it, and keeps the reader's choice in the address.
(() => {
  const boards = JSON.parse(document.getElementById("boards").textContent);
  const part = (name) => document.getElementById(`explorer-${name}`);
  const COLOURS = ["#c44e00", "#0072b2", "#008060", "#b0508a", "#8a6a00", "#4a4a4a"];
  const DASHES = ["", "7 3", "2 3", "9 3 2 3", "4 4", "1 2"];
  const ALL = "all";
  const HEIGHT = 300;
  const LABELS = { task: "Task", input: "Vectors", size: "Size", classifier: "Classifier", kind: "Methods", corpora: "Corpora" };

  function add(parent, tag, text = "", attributes = {}) {
    const isDrawn = tag === "svg" || parent instanceof SVGElement;
    const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    element.textContent = text;
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return parent.appendChild(element);
  }

  const inAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

  // The choice in the address. Whatever it lacks, or names wrongly, gets its usual value.
  function chosen() {
    const asked = inAddress();
    const options = { task: [...new Set(boards.map((board) => board.task))] };
    const state = { sort: asked.sort, order: asked.order, method: asked.method };
    const pick = (name, usual) => (state[name] = [asked[name], usual, options[name][0]].find((one) => options[name].includes(one)));
    pick("task");
    options.input = boards.filter((board) => board.task === state.task).map((board) => board.input);
    pick("input");
    const board = boards.find((one) => one.task === state.task && one.input === state.input);
    Object.assign(options, board.options, { corpora: [...board.options.corpora, ...board.corpora] });
    for (const name of Object.keys(board.options)) pick(name, board.usual[name]);
    return { board, state, options };
  }

  // Only what the reader chose is kept, so that one task's usual values do not carry over to another.
  function go(changes) {
    const next = Object.entries({ ...inAddress(), ...changes }).filter(([, value]) => value);
    location.hash = new URLSearchParams(next).toString();
  }

  function ranking(board, state, size) {
    const found = board.parts[`${size}|${state.classifier}`];
    const stored = found.rankings[`${state.kind}|${state.corpora}`] ?? onOneCorpus(board, state, found, size);
    const rows = stored.rows.map(([index, rank, score, difference, low, high]) => {
      const [model, query, fit] = board.methods[index].competes ? found.costs[index] : [];
      return { ...board.methods[index], index, rank, score, difference, low, high, model, query, fit, notes: found.footnotes[index] };
    });
    rows.filter((row) => row.rank !== null).forEach((row, place) => (row.place = place + 1));
    return { ...stored, rows };
  }

  function onOneCorpus(board, state, found, size) {
    const scores = found.scores.map((own) => own[board.corpora.indexOf(state.corpora)]);
    const known = [...scores.keys()].filter((index) => scores[index] !== null);
    const ranked = known.filter((index) => board.methods[index].competes && [ALL, board.methods[index].kind].includes(state.kind));
    ranked.sort((one, other) => board.direction * (scores[other] - scores[one]));
    const base = scores[board.baseline] ?? null;
    const rows = [...ranked, ...known.filter((index) => !board.methods[index].competes)].map((index) => {
      const rank = ranked.includes(index) ? ranked.indexOf(index) + 1 : null;
      return [index, rank, scores[index], base === null || index === board.baseline ? null : scores[index] - base, null, null];
    });
    const where = size === ALL ? "averaged over the sizes" : `at ${size} ${board.unit}`;
    const advice = ranked.length
      ? `On ${state.corpora}, ${where}, ${board.methods[ranked[0]].name} has the best score (${board.metric} ` +
        `${scores[ranked[0]].toFixed(3)}). One corpus gives no interval, so a small lead may be chance.`
      : `No method has results on ${state.corpora} ${where}.`;
    return { rows, advice, corpora: 1 };
  }

  function showMenus(board, state, options) {
    for (const [name, label] of Object.entries(LABELS)) {
      let select = part("menus").elements[name];
      if (!select) {
        select = add(add(part("menus"), "label", label), "select", "", { name });
        select.addEventListener("change", () => go({ [name]: select.value }));
      }
      const spell = (value) => {
        if (value === ALL) return name === "size" || name === "classifier" ? "mean of all" : ALL;
        return name === "size" ? `${value} ${board.unit}` : value;
      };
      select.replaceChildren();
      options[name].forEach((value) => add(select, "option", spell(value), { value }));
      select.value = state[name];
      select.parentElement.hidden = options[name].length < 2;
    }
  }

  const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(3);
  const scaled = (value, units) => {
    const [factor, unit] = units.findLast(([least]) => value >= least) ?? units[0];
    return `${Number((value / factor).toPrecision(2))} ${unit}`;
  };
  const seconds = (value) => scaled(value, [[1e-6, "µs"], [1e-3, "ms"], [1, "s"]]);

  // `best` is the direction of the first click: 1 if the lowest value is the best.
  function columns(board, found) {
    const baseline = board.methods[board.baseline]?.name;
    const all = [
      { key: "place", heading: "#", best: 1, spell: String },
      { key: "name", heading: "method", best: 1 },
      { key: "score", heading: board.metric, best: -board.direction, spell: (value) => value.toFixed(3) },
      { key: "difference", heading: `minus ${baseline}`, best: -board.direction, spell: signed },
      { key: "rank", heading: "mean rank", best: 1, spell: (value) => value.toFixed(1) },
      { key: "model", heading: "model size", best: 1, spell: (value) => scaled(value, [[1, "B"], [1e3, "kB"], [1e6, "MB"], [1e9, "GB"]]) },
      { key: "query", heading: "query time", best: 1, spell: seconds },
      { key: "fit", heading: "fit time", best: 1, spell: seconds },
    ];
    return all.filter(({ key }) => found.rows.some((row) => row[key] != null) && (key !== "rank" || found.corpora > 1));
  }

  function showTable(board, state, found) {
    const shown = columns(board, found);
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
    const table = part("table");
    table.replaceChildren();
    const head = add(add(table, "thead"), "tr");
    for (const column of shown) {
      const cell = add(head, "th", "", { scope: "col", class: column.spell ? "number" : "" });
      if (column === sorted) cell.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      const next = column === sorted ? -direction : column.best;
      add(cell, "button", column.heading, { id: `sort-${column.key}` }).onclick = () =>
        go({ sort: column.key, order: next > 0 ? "ascending" : "descending" });
    }
    const body = add(table, "tbody");
    for (const row of rows) {
      const line = add(body, "tr", "", { class: row.owner === "yours" || row.name === state.method ? "marked" : "" });
      for (const { key, spell } of shown) {
        const cell = add(line, "td", spell && row[key] != null ? spell(row[key]) : "", { class: spell ? `number ${key}` : key });
        if (key === "difference" && row.low !== null) add(cell, "small", `${signed(row.low)} to ${signed(row.high)}`);
        if (key === "name") showName(cell, row, state);
      }
      if (row.name === state.method) showAbout(add(add(body, "tr", "", { class: "about" }), "td", "", { colspan: shown.length }), row);
    }
  }

  function showName(cell, row, state) {
    const isOpen = row.name === state.method;
    add(cell, "button", row.name, { id: `method-${row.index}`, "aria-expanded": isOpen }).onclick = () =>
      go({ method: isOpen ? "" : row.name });
    const tags = [row.owner, row.kind === "unsupervised" ? "" : row.kind, row.score === null ? "lacks a corpus" : ""];
    for (const tag of [...tags, row.notes.length ? "see note" : ""].filter(Boolean)) add(cell, "span", tag, { class: "tag" });
  }

  function showAbout(cell, row) {
    const box = add(cell, "div", row.about);
    const lines = { Settings: row.settings, Source: row.source, Note: row.notes.join("; ") };
    for (const [label, text] of Object.entries(lines)) if (text) add(box, "div", `${label}: ${text}.`);
  }

  function showPlot(board, state, found) {
    const sizes = board.options.size.filter((size) => size !== ALL).map(Number);
    part("plot").replaceChildren();
    part("legend").replaceChildren();
    const curves = new Map();
    for (const size of sizes) {
      for (const row of ranking(board, state, size).rows.filter((one) => one.rank !== null)) {
        curves.set(row.index, [...(curves.get(row.index) ?? []), [size, row.score]]);
      }
    }
    if (!curves.size) return;
    const indices = (test) => found.rows.filter(test).map((row) => row.index);
    const marked = indices((row) => row.owner === "yours" || row.name === state.method);
    const named = [...new Set([...marked, ...indices((row) => row.place <= 3), board.baseline])];
    const coloured = named.filter((index) => curves.has(index)).slice(0, COLOURS.length);
    const references = found.rows.filter((row) => row.kind === "no reduction" && row.score !== null);
    const framed = (coloured.length ? coloured : [...curves.keys()]).flatMap((index) => curves.get(index).map(([, score]) => score));
    framed.push(...references.map((row) => row.score));
    const margin = 0.12 * (Math.max(...framed) - Math.min(...framed)) || 0.02;
    const [low, high] = [Math.min(...framed) - margin, Math.max(...framed) + margin];
    const [width, height, left, bottom] = [Math.max(part("plot").clientWidth, 280), HEIGHT, 54, HEIGHT - 38];
    const span = Math.log(sizes.at(-1) / sizes[0]);
    const x = (size) => left + 20 + (width - left - 44) * (span ? Math.log(size / sizes[0]) / span : 0.5);
    const y = (score) => bottom - ((bottom - 6) * (score - low)) / (high - low);
    const svg = add(part("plot"), "svg", "", { width, height, role: "img", "aria-label": `${board.metric} against ${board.unit}` });
    if (state.size !== ALL) add(svg, "rect", "", { x: x(state.size) - 14, width: 28, y: 0, height: bottom, fill: "#e8f0f7" });
    const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5].find((one) => (high - low) / one <= 6) ?? 10;
    for (let tick = Math.ceil(low / step) * step; tick <= high; tick += step) {
      add(svg, "line", "", { x1: left, x2: width, y1: y(tick), y2: y(tick), stroke: "#e4e4e4" });
      add(svg, "text", String(Number(tick.toFixed(3))), { x: left - 5, y: y(tick) + 4, "text-anchor": "end" });
    }
    for (const size of sizes) add(svg, "text", String(size), { x: x(size), y: bottom + 15, "text-anchor": "middle" });
    add(svg, "text", board.unit === "bytes" ? "bytes per document" : board.unit, { x: (left + width) / 2, y: height - 4, "text-anchor": "middle" });
    add(svg, "text", board.metric, { transform: `translate(11 ${bottom / 2}) rotate(-90)`, "text-anchor": "middle" });
    const frame = add(svg, "svg", "", { width, height: bottom }); // it cuts off the lines that leave the plot
    const draw = (points, look, name) => {
      add(add(frame, "polyline", "", { points: points.join(" "), fill: "none", ...look }), "title", name);
      return points;
    };
    const explain = (name, look) => {
      const item = add(part("legend"), "li");
      add(add(item, "svg", "", { width: 26, height: 10 }), "line", "", { x1: 0, x2: 26, y1: 5, y2: 5, ...look });
      add(item, "span", name);
    };
    const placed = (index) => curves.get(index).map(([size, score]) => [x(size), y(score)]);
    const others = [...curves.keys()].filter((index) => !coloured.includes(index));
    others.forEach((index) => draw(placed(index), { stroke: "#c9c9c9" }, board.methods[index].name));
    coloured.forEach((index, slot) => {
      const look = { stroke: COLOURS[slot], "stroke-dasharray": DASHES[slot], "stroke-width": marked.includes(index) ? 3.5 : 2 };
      for (const [cx, cy] of draw(placed(index), look, board.methods[index].name)) add(frame, "circle", "", { cx, cy, r: 3.5, fill: look.stroke });
      explain(board.methods[index].name, look);
    });
    references.forEach((row, slot) => {
      const look = { stroke: "#111", "stroke-dasharray": slot ? "12 4" : "" };
      draw([[left, y(row.score)], [width, y(row.score)]], look, row.name);
      explain(row.name, look);
    });
    if (others.length) explain("others", { stroke: "#c9c9c9" });
  }

  function show() {
    const focused = document.activeElement?.id;
    const { board, state, options } = chosen();
    const found = ranking(board, state, state.size);
    showMenus(board, state, options);
    part("advice").textContent = found.advice;
    part("count").textContent = found.corpora > 1 ? `Scores are means over ${found.corpora} corpora.` : "";
    showTable(board, state, found);
    showPlot(board, state, found);
    const files = ["figures", "tables"].map((folder) => document.getElementById(`${folder}-${board.files}`)).filter(Boolean);
    part("files").replaceChildren(...files.flatMap((links) => [...links.cloneNode(true).childNodes]));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  // A jump to a section would replace the choice in the address.
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const target = document.getElementById(link.hash.slice(1));
      target.scrollIntoView();
      target.focus({ preventScroll: true });
    });
  }
  for (const name of ["hashchange", "pageshow", "resize"]) addEventListener(name, show);
  show();
})();
