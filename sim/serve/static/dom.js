// Building the page. Strings become text nodes, so a user's words are never read as HTML.

export const $ = id => document.getElementById(id);
export const words = key => key.replaceAll("_", " ");
export const capital = text => text.charAt(0).toUpperCase() + text.slice(1);

export function h(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...nodes(children));
  return node;
}

const nodes = children => children.flat(Infinity).filter(Boolean);

// The second click of a double click would land on whatever has taken the button's place.
export const button = (text, action, attributes = {}) =>
  h("button", { type: "button", onclick: event => event.detail > 1 || action(event), ...attributes }, text);

export const link = (text, action, attributes = {}) => button(text, action, { class: "quiet", ...attributes });
export const icon = (sign, label, action, attributes = {}) =>
  button(sign, action, { class: "icon", "aria-label": label, title: label, ...attributes });

// Redraws in place, so that a click under way survives. The focus stays with its control, if that
// has moved; if it is gone, the focus goes to the nearest that is left.
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const was = focused && identity(focused), around = [];
  for (let node = focused; node && node !== parent; node = node.parentNode) around.push(node.parentNode);
  redraw(parent, [...h("div", {}, children).childNodes]);
  if (!focused || (focused.isConnected && identity(focused) === was)) return;
  const controls = within => [...within.querySelectorAll("button, input, select, textarea, summary")].filter(one => one.offsetParent);
  const same = controls(parent).find(one => identity(one) === was);
  const near = () => around.filter(node => node.isConnected).map(node => controls(node).at(-1)).find(Boolean);
  (same ?? (focused.isConnected ? focused : near()))?.focus({ preventScroll: true });
}

const identity = node => node.dataset.key ?? `${node.closest("[role=group]")?.ariaLabel} ${node.ariaLabel ?? node.textContent}`;

function redraw(parent, fresh) {
  fresh.forEach((node, place) => {
    const old = parent.childNodes[place];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName || old.type !== node.type) old.replaceWith(node);
    else if (node.nodeType === Node.TEXT_NODE) old.data === node.data || (old.data = node.data);
    else update(old, node);
  });
  while (parent.childNodes.length > fresh.length) parent.lastChild.remove();
}

function update(old, node) {
  const { value, checked } = node;
  for (const { name } of [...old.attributes]) if (!node.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of ["onclick", "onchange", "oninput", "onkeydown", "onblur"]) old[name] = node[name];
  redraw(old, [...node.childNodes]);
  if (old.matches("input, textarea, select") && old.value !== value) old.value = value;
  if (checked !== undefined) old.checked = checked;
}

export function tabs(list, changed) {
  const all = [...list.children];
  const choose = chosen => {
    for (const tab of all) {
      const panel = $(tab.getAttribute("aria-controls"));
      tab.ariaSelected = tab === chosen;
      tab.tabIndex = tab === chosen ? 0 : -1;
      panel.hidden = tab !== chosen;
      panel.ariaLabel = tab.textContent;
    }
  };
  all.forEach((tab, place) => {
    tab.onclick = () => { choose(tab); changed(); };
    tab.onkeydown = ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      const next = step && all.at((place + step) % all.length);
      if (next) { next.focus(); next.click(); }
    };
  });
  choose(all[0]);
}

// Messages are written for the command line, whose remedies the page has other names for.
const REMEDIES = [
  [/Leave out --exact.*/, "Untick “Solve exactly”, and it is sampled instead."],
  [/ Try fewer --jobs\./, ""],
  [/Set \w+ = "none", or change/, "Put it away, or change"],
  [/write weapons_only = true at.*/, "choose it in the form, which asks."],
  [/ Define your own under \[.*/, ""],
];
const ours = message => REMEDIES.reduce((text, [theirs, own]) => text.replace(theirs, own), message);

export const sentence = ({ file, line, key, message }) =>
  [file && line ? `${file}:${line}` : file, key, ours(message)].filter(Boolean).join(": ");

// A refusal, for beside the field that it is about.
export function why(fault) {
  if (!fault.problems) throw fault;
  return [...new Set(fault.problems.map(({ message }) => ours(message)))].slice(0, 3)
    .map(text => /^(is|are|has|must|needs|takes|does|holds|lists|sets) /.test(text) ? `This ${text}` : capital(text)).join(" ");
}

// One message at a time, above everything; `offers` are [text, action] pairs.
export function notice(text, ...offers) {
  fill($("notice"), text && h("p", { class: "caution" }, h("span", {}, text),
    [...offers, ["Close"]].map(([word, action]) => button(word, () => { notice(); action?.(); }))));
}

// For the end of a chain of promises. Being stopped is no failure.
export function failed(fault) {
  if (fault.name === "AbortError") return;
  if (!fault.problems) throw fault;
  notice(fault.problems.map(sentence).join(" "));
}
