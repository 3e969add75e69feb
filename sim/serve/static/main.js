// Joins the parts: every change of the text goes through here, to the form and to the answer.
import { forgetBook, loadBook, showBook } from "./book.js";
import { $, failed, notice, tabs } from "./dom.js";
import * as editor from "./editor.js";
import { drafts, onDraft } from "./fields.js";
import { showSaved, startFiles, startNew } from "./files.js";
import { showForm } from "./form.js";
import { future, hand, past, step, take } from "./hand.js";
import { forgetResults, outdated, run, startResults } from "./results.js";
import { ask, latest } from "./server.js";

const PAUSE = 150;  // milliseconds without a key before the scenario runs
const reading = latest();
let timer, turn = Promise.resolve();

const bench = {
  outline: null, unreadable: false, catalogue: null, startNew,
  scenario: () => ({ name: hand.file.name, text: hand.text, exact: $("exact").checked }),
  // After a mistake, the last catalogue still serves.
  choices: async () => bench.catalogue = await ask("choices", bench.scenario())
    .catch(fault => bench.catalogue ?? Promise.reject(fault)),

  // One at a time, each on the text that the last one left.
  inTurn(action) {
    const done = turn.then(action);
    turn = done.catch(() => {});
    return done;
  },

  // `body` may be a function of the outline.
  change: (what, body, then) => bench.inTurn(async () => {
    for (;;) {
      const before = bench.scenario();
      const own = typeof body === "function" ? body(await ask("outline", before)) : body;
      const text = await ask(`change/${what}`, { ...before, ...own });
      const outline = await ask("outline", { ...before, text });
      if (hand.text !== before.text) continue;  // it was typed in meanwhile
      bench.outline = outline;
      then?.(outline);
      return rewrite(text);
    }
  }),

  async addBlock(typed) {
    const { text, name, notes } = await ask("block", { ...bench.scenario(), typed });
    rewrite(text);
    notice(notes.join(" "));
    return name;
  },

  load() {
    bench.outline = bench.catalogue = null;
    $("name").value = hand.file.name;
    forgetBook();
    forgetResults();
    editor.setText(hand.text);
    editor.showProblems([]);
    edited(0);
  },
};

function rewrite(text) {
  take({ text });
  editor.setText(text, true);
  edited(0);
}

function travel(from, to) {
  return bench.inTurn(() => {
    if (!from.length) return;
    const { file } = hand;
    step(from, to);
    if (hand.file !== file) return bench.load();
    editor.setText(hand.text, true);
    edited(0);
  });
}

function edited(pause = PAUSE) {
  showSaved();
  $("undo").ariaDisabled = !past.length;
  $("redo").ariaDisabled = !future.length;
  outdated();
  clearTimeout(timer);
  const signal = reading();
  timer = setTimeout(() => refresh(signal), pause);
}

async function refresh(signal) {
  const scenario = bench.scenario();
  const outline = ask("outline", scenario, { signal }).catch(() => null);
  run(scenario);
  const found = await outline;
  if (signal.aborted) return;
  if (found && found.system !== bench.outline?.system) bench.catalogue = null;
  bench.unreadable = !found;
  bench.outline = found ?? bench.outline;
  showForm(bench);
  loadBook(bench);
  bench.catalogue ??= await ask("choices", scenario, { signal }).catch(() => null);
  if (!signal.aborted) showForm(bench);
}

addEventListener("unhandledrejection", event => {
  if (event.reason?.problems) { event.preventDefault(); failed(event.reason); }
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
editor.onEdit(text => { take({ text }, true); edited(); });
onDraft(() => { showSaved(); showForm(bench); showBook(bench); });
tabs($("scenario").querySelector("[role=tablist]"), () => loadBook(bench));
startResults(bench);
$("again").onclick = $("exact").onchange = () => edited(0);
$("undo").onclick = () => travel(past, future);
$("redo").onclick = () => travel(future, past);
$("text").readOnly = true;
await startFiles(bench);
$("text").readOnly = false;
