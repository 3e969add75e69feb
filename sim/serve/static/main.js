// Joins the parts: every change of the text goes through here, to the form and to the answer.
import { forgetBook, loadBook, showBook } from "./book.js";
import { $, button, fill, h, notice, tabs, why } from "./dom.js";
import * as editor from "./editor.js";
import { discard, drafts, forgetRefusals, onDraft } from "./fields.js";
import { showSaved, startFiles } from "./files.js";
import { showForm } from "./form.js";
import { bookChanged, future, hand, past, step, take } from "./hand.js";
import { pasteBlock } from "./recruit.js";
import { forgetResults, outdated, run, startResults } from "./results.js";
import { ask, latest } from "./server.js";

const PAUSE = 100;  // milliseconds without a key before the scenario runs
const reading = latest();
let timer, turn = Promise.resolve(), waiting = 0, outlined;

const bench = {
  outline: null, unreadable: false,
  seat: null, sheet: null,  // of the fighter whose sheet is open
  scenario: () => ({ name: hand.file.name, text: hand.text, book: bookChanged() ? hand.book : null }),
  draw,

  // One at a time, each on the text that the last one left.
  inTurn(action) {
    $("scenario").ariaBusy = ++waiting > 0;
    const done = turn.then(action).finally(() => { $("scenario").ariaBusy = --waiting > 0; });
    turn = done.catch(() => {});
    return done;
  },

  // `asked` may be a function of the outline. It fails if the change would make a mistake.
  change: (what, asked) => bench.inTurn(async () => {
    for (;;) {
      const before = hand;
      if (outlined !== before) await read();
      if (bench.unreadable) throw bench.unreadable;
      const own = typeof asked === "function" ? asked(bench.outline) : asked;
      const { text, book, outline, notes } = await ask("change", { ...bench.scenario(), asked: { do: what, ...own } });
      const sheet = await sheetOf({ ...bench.scenario(), text, book });
      if (hand !== before) continue;  // it was typed in meanwhile
      if (text === hand.text && (book?.text ?? hand.book?.text) === hand.book?.text) return draw();
      take({ text, book: book ?? hand.book });
      editor.setText(text, true);
      Object.assign(bench, { outline, sheet });
      outlined = hand;
      edited(0);
      notice(notes.join(" "));
      return draw();
    }
  }),

  openSheet: (seat, naming) => bench.inTurn(async () => {
    bench.seat = seat;
    bench.sheet = await sheetOf(bench.scenario());
    draw();
    $("form").scrollTop = 0;
    scrollTo(0, 0);
    if (naming) $("sheet-name")?.select(); else $("form").querySelector("button").focus();
  }),

  closeSheet: () => bench.inTurn(() => {
    const { seat } = bench;
    bench.seat = bench.sheet = null;
    draw();
    ($("form").querySelector(`[data-key="sheet ${seat}"]`) ?? $("form").querySelector(".who"))?.focus();
  }),

  load() {
    bench.outline = bench.seat = bench.sheet = null;
    $("name").value = hand.file.name;
    forgetBook();
    forgetResults();
    editor.setText(hand.text);
    edited(0);
  },
};

const sheetOf = scenario => bench.seat && ask("sheet", { ...scenario, asked: { seat: bench.seat } }).catch(() => null);

async function read() {
  const before = hand, scenario = bench.scenario();
  const [outline, unreadable] = await ask("outline", scenario).then(found => [found, false], fault => [bench.outline, fault]);
  const sheet = unreadable ? bench.sheet : await sheetOf(scenario);
  if (hand !== before) return;
  Object.assign(bench, { outline, sheet, unreadable });
  outlined = unreadable ? null : before;
  draw();
}

function draw() {
  showForm(bench);
  showBook(bench);
  $("exact").checked = bench.outline?.exact;
  $("exact").parentNode.hidden = !bench.outline?.exact && !bench.outline?.are_duels;
  // What the scenario could not take stays in view, even when its field is not.
  const inView = id => [...document.querySelectorAll("[data-key]")].some(box => box.dataset.key === id && box.offsetParent);
  fill($("drafts"), [...drafts].filter(([id, { refusal }]) => refusal && !inView(id)).map(([id, { typed, label }]) =>
    h("li", {}, `“${typed}” (${label}) is not in the scenario yet. `, button("Discard it", () => discard(id)))));
}

function travel(from, to) {
  return bench.inTurn(() => {
    if (!from.length) return;
    const { file } = hand;
    step(from, to);
    if (hand.file !== file) return bench.load();
    editor.setText(hand.text, true);
    edited(0);
    return read();
  });
}

function edited(pause = PAUSE) {
  showSaved();
  notice();
  forgetRefusals();
  $("undo").ariaDisabled = !past.length;
  $("redo").ariaDisabled = !future.length;
  outdated();
  clearTimeout(timer);
  const signal = reading();
  timer = setTimeout(async () => {
    run(bench.scenario());
    await bench.inTurn(() => signal.aborted || outlined === hand || read());
    loadBook(bench);
  }, pause);
}

addEventListener("unhandledrejection", event => {
  if (!event.reason?.problems) return;
  event.preventDefault();
  notice(why(event.reason));
  draw();
});
addEventListener("keydown", event => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const { target } = event;
  // A box with a draft, a search or a name in it has its own undo.
  const ownUndo = target.closest("dialog, #name, [type=search]") || drafts.has(target.dataset.key);
  const history = ownUndo ? {} : { z: $(event.shiftKey ? "redo" : "undo"), y: $("redo") };
  const control = { s: $("save"), enter: $("again"), ...history }[event.key.toLowerCase()];
  if (control) { event.preventDefault(); control.click(); }
});
addEventListener("paste", event => {
  const text = event.clipboardData.getData("text"), foes = bench.outline?.sides.b.lineups;
  if (!foes || event.target.closest("textarea, dialog") || text.trim().split("\n").length < 3) return;
  event.preventDefault();
  pasteBlock(bench, ["b", 0, foes.length === 1 && foes[0].members.length === 1 ? 0 : foes[0]?.members.length ?? 0], text);
});
editor.onEdit(text => { take({ text }, true); edited(); });
onDraft(() => {
  showSaved();
  draw();
  document.activeElement.parentNode.querySelector(":scope > .wrong")?.scrollIntoView({ block: "nearest" });
});
tabs($("scenario").querySelector("[role=tablist]"), () => { draw(); editor.showFresh(); loadBook(bench); });
startResults(bench);
$("again").onclick = () => { outlined = null; edited(0); };
$("exact").onchange = ({ target }) => bench.change("set_key", { key: "exact", typed: target.checked ? "true" : "" });
$("undo").onclick = () => travel(past, future);
$("redo").onclick = () => travel(future, past);
$("text").readOnly = true;
await startFiles(bench);
$("text").readOnly = false;
