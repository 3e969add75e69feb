// The one dialog: a list to search, a value to type, or a box to paste into.
import { $, button, fill, h, link } from "./dom.js";

const MOST = 150;
const dialog = $("picker");
// Other names that game masters have for the same thing.
const SPELLINGS = [[/[_-]/g, " "], [/armour/g, "armor"], [/defence/g, "defense"], [/hit points?/g, "hp"]];
const SOAKING = /\b(damage reduction|dr|soak\w*|protection)\b/;

const plain = text => SPELLINGS.reduce((all, [theirs, ours]) => all.replace(theirs, ours), text.toLowerCase());
const singulars = word => [word, ...[[/ves$/, "f"], [/ies$/, "y"], [/men$/, "man"], [/es$/, ""], [/s$/, ""]]
  .map(([end, own]) => word.length > 3 ? word.replace(end, own) : word)];

// Those that have every word, the best first: by their name, then by what is said of them.
export function search(options, typed) {
  const wanted = plain(typed.trim()), soaks = SOAKING.test(wanted);
  const each = wanted.replace(SOAKING, "").split(/\s+/).filter(Boolean).map(singulars);
  const has = text => each.every(forms => forms.some(form => text.includes(form))) && (!soaks || SOAKING.test(text));
  const rank = ({ name, rare }) => 2 * singulars(wanted).includes(plain(name))
    + singulars(wanted).some(form => plain(name).startsWith(form)) + has(plain(name)) - !!rare / 2;
  if (!wanted) return options.filter(({ rare }) => !rare);
  return options.filter(({ name, about }) => has(plain(`${name} ${about}`)))
    .map(one => [rank(one), one]).sort(([one], [other]) => other - one).map(([, one]) => one);
}

function show(title, build) {
  return new Promise(resolve => {
    const close = value => { dialog.close(); resolve(value); };
    dialog.oncancel = () => resolve();
    dialog.replaceChildren(
      h("div", { class: "row" }, h("h2", { id: "picker-title", class: "grow" }, title), link("Cancel", () => close())),
      ...build(close));
    dialog.showModal();
  });
}

// Options are { name, about, kind, rare }; a rare one waits to be searched for. `more` are offered
// whatever is typed. Cancelling gives undefined.
export const pick = (title, options, more = []) => show(title, close => {
  const list = h("div", { class: "options" });
  const box = h("input", { "aria-label": "Search", placeholder: "Search", autofocus: true, autocomplete: "off" });
  box.oninput = () => {
    const found = search(options, box.value);
    fill(list,
      found.slice(0, MOST).map(one => button([h("b", {}, one.name), one.kind && h("i", {}, one.kind), h("small", {}, one.about)], () => close(one))),
      found.length > MOST && h("p", { class: "small" }, `${found.length - MOST} more: type to find them.`),
      !found.length && h("p", {}, "Nothing matches."));
    list.scrollTop = 0;
  };
  box.onkeydown = list.onkeydown = event => {
    const stops = [box, ...list.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter" && event.target === box) stops[1]?.click();
    else return;
    event.preventDefault();
  };
  box.oninput();
  return [h("div", { class: "row wrap" }, more.map(one => button(one.name, () => close(one)))), box, list];
});

// `read` takes the text. If it fails, the reason is shown and the text stays to be mended.
export const paste = (title, about, read, value = "") => show(title, close => {
  const box = h("textarea", { "aria-label": title, rows: 12, autofocus: true, spellcheck: "false" }, value);
  const faults = h("div", { role: "alert" });
  const done = () => read(box.value).then(close, ({ problems }) => fill(faults,
    problems.map(({ line, key, message }) =>
      h("p", { class: "wrong" }, `${key || "This text"}${line ? ` (line ${line})` : ""}: ${message}`))));
  return [h("p", { class: "small" }, about), box, faults, button("Read it", done, { class: "main" })];
});

export const enter = (title, about, value = "") => show(title, close => {
  const box = h("input", { "aria-label": title, value, autofocus: true, spellcheck: "false" });
  const onsubmit = event => { event.preventDefault(); close(box.value.trim()); };
  return [h("form", { onsubmit }, h("p", { class: "small" }, about), box, h("button", { class: "main" }, "OK"))];
});

// Gives the offer that was taken.
export const offer = (title, about, ...offers) => show(title, close =>
  [h("div", { class: "about" }, about), h("div", { class: "row wrap" }, offers.map((one, place) => button(one, () => close(one), { class: !place && "main", autofocus: !place })))]);
