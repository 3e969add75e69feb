// Building the page. Strings become text nodes, so a user's words are never read as HTML.

export const $ = id => document.getElementById(id);

export function h(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...nodes(children));
  return node;
}

const nodes = children => children.flat(Infinity).filter(child => child || child === 0);

export const button = (text, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, text);

export const select = (label, options, chosen, onchange) =>
  h("select", { "aria-label": label, onchange },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));

// Redraws in place, so that the focus, a click under way and a half-typed word all survive.
export function fill(parent, ...children) {
  const fresh = [...h("div", {}, children).childNodes];
  fresh.forEach((node, place) => {
    const old = parent.childNodes[place];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (node.nodeType === Node.TEXT_NODE) old.data === node.data || (old.data = node.data);
    else update(old, node);
  });
  while (parent.childNodes.length > fresh.length) parent.lastChild.remove();
}

function update(old, node) {
  const { value, checked } = node;
  for (const { name } of [...old.attributes]) if (!node.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of ["onclick", "onchange", "oninput", "onkeydown", "onblur"]) old[name] = node[name];
  fill(old, [...node.childNodes]);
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

export const sentence = ({ file, line, key, message }) =>
  [file && line ? `${file}:${line}` : file, key, message].filter(Boolean).join(": ");

// A refusal, for beside the field that it is about.
export function why(fault) {
  if (!fault.problems) throw fault;
  return fault.problems.map(({ message }) => message).join(" ");
}

// One message at a time, above everything; `offers` are [text, action] pairs.
export function notice(text, ...offers) {
  fill($("notice"), text && h("p", { class: "caution" }, text,
    [...offers, ["Close"]].map(([word, action]) => button(word, () => { notice(); action?.(); }))));
}

// For the end of a chain of promises. Being stopped is no failure.
export function failed(fault) {
  if (fault.name === "AbortError") return;
  if (!fault.problems) throw fault;
  notice(fault.problems.map(sentence).join(" "));
}
