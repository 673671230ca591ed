// The numbers and words: each run at this iteration with its report, and the tables.

const ROWS_SHOWN = 10;  // of the table of iterations

function fields(list) {
  return html("dl", { class: "fields" }, list.map(({ label, lines, tone }) =>
    html("div", { class: `${tone ?? ""} ${label === "Advice" ? "advice" : ""} ${lines.length > 1 || !label ? "rows" : ""}` },
      html("dt", {}, label), html("dd", {}, lines.join("\n").replace(/ {3,}/g, " · ")))));
}

const headings = (names) => [...names, "f", ...names.map((name) => `df/d${name}`)];
const cellsAt = (path, row) => [...path.x, path.f, ...path.slopes].map((all) => written(all[row]));

function drawRuns(host, { names, paths }) {
  const labels = ["k", ...headings(names)];
  const cells = paths.map(() => labels.map(() => html("dd")));
  host.replaceChildren(...paths.map((path, place) => html("li", {},
    html("h3", {}, runSwatch(path), html("span", {}, `${path.label}: `, html("span", { class: "ending" }, path.ending))),
    html("dl", { class: "now" }, labels.map((label, at) => html("div", {}, html("dt", {}, label), cells[place][at]))),
    fields(path.report))));
  return { show: (rows) => paths.forEach((path, place) => {
    [counted(path.k[rows[place]]), ...cellsAt(path, rows[place])].forEach((text, at) => (cells[place][at].textContent = text));
  }) };
}

function table(head, rows) {
  return html("table", {}, html("thead", {}, html("tr", {}, head.map((text) => html("th", { scope: "col" }, text)))), html("tbody", {}, rows));
}

const tableRow = (texts, attributes = {}) => html("tr", attributes, texts.map((text) => html("td", {}, text)));

// One run's rows around the chosen iteration. At the end they are the first rows and the last.
function drawIterations(host, choice, { names, paths }, go) {
  const head = ["k", ...headings(names), ...names.map((name) => `step ${name}`)];
  return { show(rows) {
    const path = paths[choice.selectedIndex], now = rows[choice.selectedIndex], last = path.k.length - 1;
    const first = now === last ? 0 : clamp(now - 3, 0, Math.max(last - ROWS_SHOWN, 0));
    const shown = Array.from({ length: Math.min(ROWS_SHOWN, last - first) }, (_, place) => first + place);
    host.replaceChildren(table(head, [...shown, last].map((row, place) => tableRow(
      [counted(path.k[row]), ...cellsAt(path, row), ...path.steps.map((all) => (row < last ? written(all[row]) : ""))],
      { class: `${row === now ? "chosen" : ""} ${place && path.k[row] > path.k[shown[place - 1]] + 1 ? "later" : ""}`,
        click: () => go(path.k[row]) }))));
  } };
}

function drawComparison({ table: [head, ...rows], findings }) {
  $("comparison").hidden = !head && !findings.length;
  $("comparison").firstElementChild.textContent = head ? "Comparison" : "Findings";
  $("compared").hidden = !head;
  $("compared").replaceChildren(head ? table(head, rows.map((row) => tableRow(row))) : "");
  $("findings").replaceChildren(fields(findings));
}
