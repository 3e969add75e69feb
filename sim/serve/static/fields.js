// The form's controls. What is typed is a draft until the scenario has it: it is never thrown away.
import { h, why } from "./dom.js";

export const drafts = new Map();  // by field: { typed, label, commit, sending, refusal }
const YES_NO = { true: "yes", false: "no" };
let changed = () => {}, refused = {};

export function onDraft(action) {
  changed = action;
}

function send(id) {
  const draft = drafts.get(id);
  if (!draft?.commit) return;
  return draft.sending ??= draft.commit(draft.typed.trim())
    .then(() => drafts.get(id) === draft && drafts.delete(id), fault => { draft.refusal = why(fault); })
    .finally(() => { draft.sending = null; changed(); });
}

export const sendAll = () => Promise.all([...drafts.keys()].map(send));

export function discard(id) {
  drafts.delete(id);
  changed();
}

// `commit` takes the text, and its promise fails if the scenario cannot take that.
export function field(id, label, value, commit, { tag = "input", ...attributes } = {}) {
  const draft = drafts.get(id), typed = draft?.typed ?? String(value ?? "");
  if (draft) draft.commit = commit;
  const leave = () => { if (!drafts.get(id)?.refusal) send(id); };
  const box = h(tag, {
    "data-key": id, "aria-label": label, "aria-invalid": draft?.refusal && "true",
    spellcheck: "false", autocapitalize: "off", autocomplete: "off", onchange: leave, onblur: leave,
    oninput: ({ target }) => {
      const same = target.value === String(value ?? "") && !drafts.get(id)?.sending;
      same ? drafts.delete(id) : drafts.set(id, { typed: target.value, label, commit });
      changed();
    },
    onkeydown: event => {
      if (event.key === "Escape") discard(id);
      if (event.key === "Enter") { event.preventDefault(); send(id); }
    },
    ...attributes,
  });
  box.value = typed;
  return [box, draft?.refusal && h("p", { class: "wrong", role: "alert" }, draft.refusal)];
}

function attempt(id, commit) {
  refused = {};
  commit().catch(fault => { refused = { [id]: why(fault) }; }).finally(changed);
}

const refusal = id => refused[id] && h("p", { class: "wrong", role: "alert" }, refused[id]);

// `options` are [value, text]. A value that is not among them is shown all the same.
export function choice(id, label, options, value, commit) {
  const all = options.some(([one]) => one === value) ? options : [[value, value.match(/(?:name|extends) = "(.*?)"/)?.[1] ?? (value || "–")], ...options];
  const list = h("select", { "data-key": id, "aria-label": label, onchange: ({ target: { value } }) => attempt(id, () => commit(value)) },
    all.map(([one, text]) => h("option", { value: one }, text)));
  list.value = value;
  return [list, refusal(id)];
}

export function tick(id, label, checked, commit) {
  const onchange = ({ target: { checked } }) => attempt(id, () => commit(String(checked)));
  return [h("input", { type: "checkbox", "data-key": id, "aria-label": label, checked, onchange }), refusal(id)];
}

export function forgetRefusals() {
  refused = {};
}

// The control that suits a declared key.
export function control(id, label, { choices, gear }, typed, commit) {
  const values = choices.map(([value]) => value), isPlain = !/^[[{]/.test(typed);
  if (values.join() === "false,true") return tick(id, label, typed === "true", commit);
  if (values.length && (isPlain || gear)) return choice(id, label, values.map(one => [one, YES_NO[one] ?? one]), typed, commit);
  return field(id, label, typed, commit, typed.length > 40 ? { tag: "textarea", rows: 2 } : {});
}
