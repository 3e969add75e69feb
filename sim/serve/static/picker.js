// The one dialog: a list to search, a value to type, or a box to paste into.
import { $, button, fill, h } from "./dom.js";

const MOST = 150;
const dialog = $("picker");

function show(title, build) {
  return new Promise(resolve => {
    const close = value => { dialog.close(); resolve(value); };
    dialog.oncancel = () => resolve();
    dialog.replaceChildren(
      h("div", { class: "row" }, h("h2", { id: "picker-title", class: "grow" }, title),
        button("Cancel", () => close(), { class: "quiet" })),
      ...build(close));
    dialog.showModal();
  });
}

// Options are { name, about }; `more` follow the list whatever is typed. Cancelling gives undefined.
export const pick = (title, options, more = []) => show(title, close => {
  const list = h("div", { class: "options" });
  const search = h("input", { "aria-label": "Search", placeholder: "Search", autofocus: true });
  const plain = text => text.toLowerCase().replace(/[_-]/g, " ");
  search.oninput = () => {
    const typed = plain(search.value.trim()), words = typed.split(/\s+/);
    const has = text => words.every(word => plain(text).includes(word));
    const rank = ({ name }) => (plain(name) === typed) + plain(name).startsWith(typed) + has(name);
    const found = options.filter(({ name, about }) => has(`${name} ${about}`));
    found.sort((one, other) => rank(other) - rank(one));
    fill(list,
      found.slice(0, MOST).map(one => button([one.name, h("small", {}, one.about)], () => close(one))),
      found.length > MOST && h("p", { class: "small" }, `${found.length - MOST} more: type to find them.`),
      !found.length && h("p", {}, "Nothing matches."));
  };
  search.onkeydown = list.onkeydown = event => {
    const stops = [search, ...list.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter" && event.target === search) stops[1]?.click();
    else return;
    event.preventDefault();
  };
  search.oninput();
  return [search, list, ...more.map(one => h("p", {}, button(one.name, () => close(one))))];
});

// `read` takes the text. If it fails, the reason is shown and the text stays to be mended.
export const paste = (title, about, read) => show(title, close => {
  const box = h("textarea", { "aria-label": title, rows: 12, autofocus: true, spellcheck: "false" });
  const faults = h("div", { role: "alert" });
  const done = () => read(box.value).then(close, ({ problems }) => fill(faults,
    problems.map(({ line, key, message }) =>
      h("p", { class: "caution" }, `${key || "This text"}${line ? ` (line ${line})` : ""}: ${message}`))));
  return [h("p", { class: "small" }, about), box, faults, button("Read it", done)];
});

export const enter = (title, about, value = "") => show(title, close => {
  const box = h("input", { "aria-label": title, value, autofocus: true, spellcheck: "false" });
  const onsubmit = event => { event.preventDefault(); close(box.value.trim()); };
  return [h("form", { onsubmit }, h("p", { class: "small" }, about), box, h("button", {}, "Set it"))];
});
