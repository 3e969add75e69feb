"use strict";

// A figure as it is printed, such as "~+1.5% ±0.2", "≥1,200.0", "<0.1%" or "∞".
function amount(text) {
  const [figure] = text.replace(/[~≥*,%]/g, "").split(" ");
  if (figure.endsWith("∞")) return figure.startsWith("-") ? -Infinity : Infinity;
  if (figure.startsWith("<")) return Number(figure.slice(1)) - 0.05;
  if (figure.startsWith(">")) return Number(figure.slice(1)) + 0.05;
  return Number(figure);
}

// What the reader has chosen or typed is kept in the address, for links and for Back.
const asked = (name) => new URLSearchParams(location.search).get(name);

function remember(values, place = location.hash) {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of values) value ? query.set(name, value) : query.delete(name);
  history.replaceState(null, "", `?${query}${place}`);
}

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Words, parted by spaces or commas; "a phrase"; and =name, which a cell must equal.
function terms(typed, texts) {
  const parts = typed.toLowerCase().replace(/[“”„]/g, '"').match(/=?"[^"]*"?|[^\s,;"]+/g) ?? [];
  const bare = parts.map((part) => part.replaceAll('"', "").trim()).filter((part) => part && part !== "=");
  const found = [];
  while (bare.length) {
    if (!bare[0].startsWith("=")) {
      found.push(term(bare.shift(), texts));
      continue;
    }
    // A name takes in as many of the next words as some cell has: "=full plate", but "=ac dagger".
    const name = (count) => bare.slice(0, count).join(" ").slice(1);
    let count = bare.length;
    while (count > 1 && !texts.includes(name(count))) count--;
    const whole = name(count);
    found.push({ finds: (text) => text === whole || text === `=${whole}` });
    bare.splice(0, count);
  }
  return found;
}

// A word is found whole; failing that, as the start of one. A number is found only whole, with its
// sign, and a bare 8 is a level or a bonus, never a digit of some figure.
function term(part, texts) {
  const letters = part.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const isNumber = /^[-+]?\d+(\.\d+)?%?$/.test(part);
  const start = isNumber ? "(?<![\\p{L}\\d.±]|(^|\\s)-)" : "(?<![\\p{L}\\d])";
  const whole = new RegExp(`${start}${letters}(?![\\p{L}\\d]|\\.\\d)`, "u");
  const pattern = isNumber ? whole : [whole, new RegExp(start + letters, "u")].find((one) => texts.some((text) => one.test(text)));
  return {
    finds: (text) => (pattern ? pattern.test(text) : text.includes(part)),
    namesOnly: /^[-+]?\d+$/.test(part),
  };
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
  const heads = [...box.querySelectorAll("thead button")].map((button) => button.parentElement);
  const names = heads.filter((head) => !head.className).length;
  const [body, filter, more, status] = ["tbody", "input", ".more", "[role=status]"].map((part) =>
    box.querySelector(part),
  );
  const [lower, shared] = [words, always].map((texts) => texts.map((text) => text.toLowerCase()));
  const byName = new Intl.Collator(undefined, { numeric: true }).compare;
  let order = rows;
  let most = body.rows.length;

  // A row must hold every term, in a cell or among the names that all rows share.
  function matching() {
    const wanted = terms(filter.value, [...shared, ...lower]).filter((term) => !shared.some(term.finds));
    return order.filter((row) =>
      wanted.every((term) =>
        row.some((at, column) => (column < names || !term.namesOnly) && term.finds(lower[at])),
      ),
    );
  }

  function line(row) {
    const cells = row.map((at, n) => make(n < names ? "span" : "td", { className: heads[n].className }, words[at]));
    const name = make("th", { scope: "row", className: "names" }, make("div", {}, ...cells.slice(0, names)));
    return make("tr", {}, ...(names ? [name] : []), ...cells.slice(names));
  }

  function show() {
    const found = matching();
    body.replaceChildren(...found.slice(0, most).map(line));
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
  filter.value = asked(`filter-${filter.name}`) ?? "";
  filter.addEventListener("input", () => {
    show();
    remember([[`filter-${filter.name}`, filter.value]]);
  });
  filter.hidden = rows.length < 2;
  more.addEventListener("click", () => {
    most *= 4;
    show();
  });
  show();
}

// A plot is kept only as SVG. Its PNG, for forums that take nothing else, is made when asked for.
function offerPng(button) {
  const image = button.closest("figure").querySelector("img");
  button.hidden = false;
  button.addEventListener("click", () => {
    const [width, height] = ["width", "height"].map((side) => 2.5 * image.getAttribute(side));
    const canvas = make("canvas", { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    canvas.toBlob((png) => make("a", { href: URL.createObjectURL(png), download: button.value }).click());
  });
}

document.querySelectorAll("figcaption button").forEach(offerPng);
document.querySelectorAll(".table").forEach(setUpTable);
document.querySelectorAll(".scroll").forEach(hintSideways);
