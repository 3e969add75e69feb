"use strict";

// A figure as it is printed, such as "~+1.5% ±0.2", "≥1,200.0", "<0.1%" or "∞".
function amount(text) {
  const [figure] = text.replace(/[~≥*,%]/g, "").split(" ");
  if (figure.endsWith("∞")) return figure.startsWith("-") ? -Infinity : Infinity;
  if (figure.startsWith("<")) return Number(figure.slice(1)) - 0.05;
  if (figure.startsWith(">")) return Number(figure.slice(1)) + 0.05;
  return Number(figure);
}

function setUpTable(box) {
  const { words, rows } = JSON.parse(box.querySelector("script").textContent);
  const heads = [...box.querySelectorAll("th")];
  const [body, filter, more, status] = ["tbody", "input", ".more", "[role=status]"].map((part) =>
    box.querySelector(part),
  );
  const lower = words.map((word) => word.toLowerCase());
  const byName = new Intl.Collator(undefined, { numeric: true }).compare;
  const step = body.rows.length;
  let order = rows;
  let most = step;

  // "full plate =ac" keeps rows that hold "full" and "plate", and have a cell that is just "ac".
  function matching() {
    const text = filter.value.toLowerCase().trim();
    const [loose, ...exact] = ` ${text}`.split(" =");
    const parts = loose.split(" ").filter(Boolean);
    const names = exact.map((name) => name.trim()).filter(Boolean);
    return order.filter(
      (row) =>
        parts.every((part) => row.some((at) => lower[at].includes(part))) &&
        names.every((name) => row.some((at) => lower[at] === name || lower[at] === `=${name}`)),
    );
  }

  function show() {
    const found = matching();
    body.replaceChildren();
    for (const row of found.slice(0, most)) {
      const line = body.insertRow();
      row.forEach((at, column) => {
        Object.assign(line.insertCell(), { textContent: words[at], className: heads[column].className });
      });
    }
    const count = (n) => n.toLocaleString("en");
    const kept = found.length < rows.length ? `${count(found.length)} that match` : count(rows.length);
    status.textContent = `Rows shown: ${count(body.rows.length)} of ${kept}.`;
    more.hidden = found.length <= most;
  }

  function sortBy(head, column) {
    const way = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    heads.forEach((other) => other.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
    const numeric = head.className === "figure" || rows.every((row) => !isNaN(words[row[column]]));
    const keys = numeric ? words.map(amount) : words;
    const compare = numeric ? (x, y) => (x > y) - (x < y) : byName;
    // Empty cells go last whichever way the rest are sorted.
    order = [...order].sort((one, other) => {
      const [x, y] = [one[column], other[column]];
      return !words[x] - !words[y] || way * compare(keys[x], keys[y]);
    });
    show();
  }

  heads.forEach((head, column) => head.addEventListener("click", () => sortBy(head, column)));
  filter.addEventListener("input", show);
  filter.hidden = rows.length < 2;
  more.addEventListener("click", () => {
    most *= 4;
    show();
  });
  show();
}

document.querySelectorAll(".table").forEach(setUpTable);
for (const button of document.querySelectorAll(".enlarge")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    button.textContent = button.closest("figure").classList.toggle("large") ? "Fit" : "Enlarge";
  });
}
