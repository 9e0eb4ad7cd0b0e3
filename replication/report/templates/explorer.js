// Every board is computed in Python. This only chooses one and sorts its rows.
(() => {
  const data = JSON.parse(document.getElementById("boards").textContent);
  const [form, head, body] = ["form", "thead", "tbody"].map((tag) => document.querySelector(`#explorer ${tag}`));
  let sorted = null; // a heading, and 1 or -1

  function add(parent, tag, text = "") {
    const element = parent.appendChild(document.createElement(tag));
    element.textContent = text;
    return element;
  }

  const selects = data.filters.map((filter) => {
    const select = add(add(form, "label", `${filter.name} `), "select");
    select.name = filter.name;
    filter.options.forEach((option) => add(select, "option", option));
    select.addEventListener("change", show);
    return select;
  });

  // A cell is a text, or a number and how it is written. Empty cells go last, whatever the direction.
  function compare(one, other) {
    if (one === "" || other === "") return (one === "") - (other === "");
    return sorted.direction * (Array.isArray(one) ? one[0] - other[0] : one.localeCompare(other));
  }

  function show() {
    const board = data.boards[selects.map((select) => select.selectedIndex).join()];
    const scores = data.scores[selects.slice(0, 2).map((select) => select.selectedIndex).join()];
    const headings = [...data.headings, ...board.corpora.map((index) => data.corpora[index])];
    const rows = board.rows.map((row) => [...row, ...board.corpora.map((index) => scores[row[0]][index])]);
    const column = sorted ? sorted.column : -1;
    if (column >= 0 && headings[column] === sorted.heading) rows.sort((a, b) => compare(a[column], b[column]));
    else sorted = null;
    head.replaceChildren();
    body.replaceChildren();
    const line = add(head, "tr");
    headings.forEach((heading, index) => {
      const cell = add(line, "th");
      if (rows.some((row) => Array.isArray(row[index]))) cell.className = "number";
      if (sorted && index === column) cell.setAttribute("aria-sort", sorted.direction > 0 ? "ascending" : "descending");
      add(cell, "button", heading).addEventListener("click", () => {
        sorted = { column: index, heading, direction: sorted && index === column ? -sorted.direction : 1 };
        show();
        head.querySelectorAll("button")[index].focus();
      });
    });
    for (const row of rows) {
      const line = add(body, "tr");
      for (const value of row) {
        if (Array.isArray(value)) add(line, "td", value[1]).className = "number";
        else add(line, "td", value);
      }
    }
  }

  show();
})();
