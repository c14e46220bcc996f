// Sortable tables.
const column = (title, key, style) => ({ title, value: (row) => row[key], style });

// A long name may break after a dot or an underscore, so that it is never cut off.
const breakable = (name) => name.split(/(?<=[._])/).flatMap((part) => [part, html("wbr", {})]);

// Columns are {title, value(row), style, draw(row)}. A click on a title sorts by it.
function sortableTable(columns, rows, firstSort, descending = true) {
  const pageSize = 200, body = html("tbody", {}), more = html("button", {});
  const filter = html("input", { type: "search", placeholder: "Filter", "aria-label": "Filter" });
  let shown = pageSize, sorted = firstSort;
  const isNumeric = (column) => rows.some((row) => typeof column.value(row) === "number");
  const styles = columns.map((column) => column.style ?? (isNumeric(column) && !column.draw ? "number" : ""));
  const heads = columns.map((column, i) => html("th", { class: styles[i] }, html("button", {}, column.title)));
  const text = (value) => (typeof value === "number" ? (Number.isInteger(value) ? value.toLocaleString("en") : figure(value)) : value ?? "");
  const cell = (column, row) => column.draw?.(row) ?? (column.style === "name" ? breakable : String)(text(column.value(row)));
  const collator = new Intl.Collator("en", { numeric: true });

  function compare(left, right) {
    const a = columns[sorted].value(left), b = columns[sorted].value(right);
    if (a == null || b == null) return (a == null) - (b == null);
    return (typeof a === "number" ? a - b : collator.compare(a, b)) * (descending ? -1 : 1);
  }
  function draw() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const kept = rows.filter((row) => {
      const line = columns.map((column) => column.value(row)).join(" ").toLowerCase();
      return words.every((word) => line.includes(word));
    }).sort(compare);
    body.replaceChildren(...kept.slice(0, shown).map((row) => html("tr", {}, columns.map((column, i) =>
      html("td", { class: styles[i] }, cell(column, row))))));
    heads.forEach((head, i) => head.setAttribute("aria-sort", i !== sorted ? "none" : descending ? "descending" : "ascending"));
    more.hidden = kept.length <= shown;
    more.textContent = `Show more of ${kept.length}`;
  }
  heads.forEach((head, i) => head.addEventListener("click", () => {
    descending = i === sorted ? !descending : isNumeric(columns[i]);
    sorted = i;
    draw();
  }));
  more.addEventListener("click", () => { shown += 5 * pageSize; draw(); });
  filter.addEventListener("input", draw);
  draw();
  return [rows.length > 10 ? filter : null,
    html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, heads)), body), more)];
}
