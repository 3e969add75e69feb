// The scenario in hand, its history, and the copy that the browser keeps until it is saved.
import { drafts } from "./fields.js";

const BURST = 1000;  // milliseconds between keys that are undone together
// `file.version` is that of the file on disk, if there is one. `file.clean` is text that is safe to lose.
// `book` is a rulebook's file, once the page has changed it: { name, version, clean, text }.
export let hand = { file: { name: "", version: "", clean: "" }, text: "", book: null };
export const past = [], future = [];
let typedAt = -Infinity, time, folder, own;

export const bookChanged = ({ book } = hand) => Boolean(book) && book.text !== book.clean;
const unsaved = kept => kept.text !== kept.file.clean || bookChanged(kept) || kept.drafts?.length > 0;
export const isUnsaved = () => unsaved({ ...hand, drafts: [...drafts] });

export function take(next, typed = false) {
  if (hand.file.name && !(typed && performance.now() - typedAt < BURST)) past.push(hand);
  typedAt = typed ? performance.now() : -Infinity;
  future.length = 0;
  hand = { ...hand, ...next };
}

export function step(from, to) {
  to.push(hand);
  hand = from.pop();
  typedAt = -Infinity;
}

// Undo can then go back past the saving.
export function bookSaved({ name, text, clean }, version) {
  for (const one of [...past, hand, ...future].filter(({ file }) => file === hand.file)) {
    one.book = { name, version, clean: text, text: one.book?.text ?? clean };
  }
}

// Each tab keeps a copy of its own, and holds a lock of that name while it is open.
export function keep(changed = true) {
  if (changed) time = Date.now();
  const typed = [...drafts].map(([id, { typed, label }]) => [id, { typed, label }]);
  const kept = JSON.stringify({ ...hand, drafts: typed, time, key: own });
  try {
    sessionStorage.setItem(folder, kept);
    isUnsaved() ? localStorage.setItem(own, kept) : localStorage.removeItem(own);
    onbeforeunload = null;
  } catch {
    onbeforeunload = event => { if (isUnsaved()) event.preventDefault(); };
  }
}

function stored(read) {
  try { return read(); } catch { return null; }  // a browser may forbid it
}

// The unsaved work of tabs that are closed, the latest first.
export async function leftBehind() {
  const open = (await navigator.locks.query()).held.map(({ name }) => name);
  const keys = (stored(() => Object.keys(localStorage)) ?? []).filter(key => key.startsWith(folder));
  return keys.filter(key => !open.includes(key))
    .map(key => ({ time: 0, ...JSON.parse(localStorage.getItem(key)), key }))
    .filter(unsaved).sort((one, other) => other.time - one.time);
}

// Makes a kept copy this tab's own.
export function resume(kept) {
  take({ file: kept.file, text: kept.text, book: kept.book ?? null });
  drafts.clear();
  for (const [id, draft] of kept.drafts ?? []) drafts.set(id, { ...draft, refusal: "Press Enter to use it." });
  const same = stored(() => JSON.parse(localStorage.getItem(kept.key)).time ?? 0) === kept.time;
  if (same) localStorage.removeItem(kept.key);
  keep();
}

// Gives what this tab had before a reload, and what closed tabs that began the same way left.
export async function startKeeping(menu) {
  folder = `sim ${menu.folder} {`;
  const start = `sim ${menu.folder} ${JSON.stringify(menu.first)}`;
  own = `${start} ${crypto.randomUUID()}`;
  navigator.locks.request(own, () => new Promise(() => {}));
  const before = stored(() => JSON.parse(sessionStorage.getItem(folder)));
  return {
    reloaded: before?.key.startsWith(start) ? { ...before, unsaved: unsaved(before) } : null,
    left: (await leftBehind()).filter(({ key }) => key.startsWith(start)),
  };
}
