"use strict";

// A figure as it is printed, such as "~+1.5% ±0.2", "≥1,200.0", "<0.1%" or "∞".
function amount(text) {
  const [figure] = text.replace(/[~≥*,%]/g, "").split(" ");
  if (figure.endsWith("∞")) return figure.startsWith("-") ? -Infinity : Infinity;
  if (figure.startsWith("<")) return Number(figure.slice(1)) - 0.05;
  if (figure.startsWith(">")) return Number(figure.slice(1)) + 0.05;
  return Number(figure);
}

// Words, parted by spaces or commas; "a phrase"; and =name, which a cell must equal.
function terms(typed) {
  const [loose, ...exact] = ` ${typed.toLowerCase().replace(/[“”„]/g, '"')}`.split(/[\s,]=/);
  const parts = loose.match(/"[^"]*"?|[^\s,;"]+/g) ?? [];
  const bare = (text) => text.replace(/"|[\s,]+$/g, "").trim();
  return [
    ...parts.map(bare).filter(Boolean).map(term),
    ...exact.map(bare).filter(Boolean).map((name) => ({ finds: (text) => text === name || text === `=${name}` })),
  ];
}

// A number is found only whole. A bare 8 is a level or a bonus, never a digit of some figure.
function term(part) {
  if (!/^\d+(\.\d+)?%?$/.test(part)) return { finds: (text) => text.includes(part) };
  const whole = new RegExp(`(?:^|[^\\d.±])${part.replace(".", "\\.")}(?!\\.?\\d)`);
  return { finds: (text) => whole.test(text), namesOnly: /^\d+$/.test(part) };
}

// Say so while part of a table or a plot is out of sight to the right.
function hintSideways(box) {
  function update() {
    box.previousElementSibling.hidden = box.scrollWidth <= box.clientWidth + 1;
    box.classList.toggle("cut", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
  }
  const watcher = new ResizeObserver(() => requestAnimationFrame(update));
  [box, box.firstElementChild].forEach((part) => watcher.observe(part));
  box.addEventListener("scroll", update);
  update();
}

function setUpTable(box) {
  const { words, rows, always } = JSON.parse(box.querySelector("script").textContent);
  const heads = [...box.querySelectorAll("th")];
  const [body, filter, more, status] = ["tbody", "input", ".more", "[role=status]"].map((part) =>
    box.querySelector(part),
  );
  const lower = words.map((word) => word.toLowerCase());
  const byName = new Intl.Collator(undefined, { numeric: true }).compare;
  const step = body.rows.length;
  let order = rows;
  let most = step;

  // A row must hold every term, in a cell or among the names that all rows share.
  function matching() {
    const shared = always.map((name) => name.toLowerCase());
    const isName = heads.map((head) => !head.className);
    const wanted = terms(filter.value).filter((term) => !shared.some(term.finds));
    return order.filter((row) =>
      wanted.every((term) =>
        row.some((at, column) => (isName[column] || !term.namesOnly) && term.finds(lower[at])),
      ),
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
document.querySelectorAll(".scroll").forEach(hintSideways);
