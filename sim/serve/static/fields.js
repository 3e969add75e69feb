// Boxes to type in. What is typed is a draft until the scenario has it: it is never thrown away.
import { h, why } from "./dom.js";

export const drafts = new Map();  // by field: { typed, label, commit, sending, refusal }
let changed = () => {};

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
