// The scenario in hand: opening, changing, keeping and saving it.
import { forgetBook, loadBook } from "./book.js";
import { $, failed, notice, sentence, tabs } from "./dom.js";
import * as editor from "./editor.js";
import { showForm } from "./form.js";
import { pick } from "./picker.js";
import { forgetResults, outdated, run, startResults } from "./results.js";
import { ask, latest } from "./server.js";

const PAUSE = 150;  // milliseconds without a key before the scenario runs
const menu = await ask("menu");
const KEPT = `sim ${menu.folder} ${JSON.stringify(menu.first)}`;
const reading = latest(), undoable = [];
// `version` is that of the file on disk, if there is one. `clean` is text that is safe to lose.
let file = { name: "", version: "", clean: "" };
let timer, changes = Promise.resolve();

const bench = {
  outline: null, unreadable: false, catalogue: null,
  scenario: () => ({ name: file.name, text: editor.text(), exact: $("exact").checked }),
  // After a mistake, the last catalogue still serves.
  choices: async () => bench.catalogue = await ask("choices", bench.scenario())
    .catch(fault => bench.catalogue ?? Promise.reject(fault)),

  // One at a time, each on the text that the last one left. `body` may be a function of the outline.
  change: (what, body, then) => changes = changes.then(async () => {
    const before = bench.scenario();
    const own = typeof body === "function" ? body(await ask("outline", before)) : body;
    const text = await ask(`change/${what}`, { ...before, ...own });
    const outline = await ask("outline", { ...before, text });
    if (editor.text() !== before.text) return;  // typing outranks the form
    bench.outline = outline;
    then?.(outline);
    rewrite(text);
  }).catch(fault => { showForm(bench); failed(fault); }),

  async addBlock(typed) {
    const { text, name, notes } = await ask("block", { ...bench.scenario(), typed });
    rewrite(text);
    notice(notes.join(" "));
    return name;
  },

  async startNew() {
    const all = await ask("titles");
    const system = await pick("Start a new scenario: which system?", all.map(([name, about]) => ({ name, about })));
    if (system) replace(await fresh(system.name));
  },
};

function remember() {
  undoable.push({ file, text: editor.text() });
  $("undo").disabled = false;
}

function rewrite(text) {
  remember();
  editor.setText(text, true);
  edited(0);
}

function edited(pause = PAUSE) {
  keep();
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

// In the tab's own storage for a reload, and in the browser's for a tab that was closed.
function keep() {
  const kept = JSON.stringify({ file, text: editor.text() });
  $("saved").textContent = file.version && editor.text() === file.clean ? "Saved" : "Not saved";
  try {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(KEPT, kept);
    onbeforeunload = null;
  } catch {
    onbeforeunload = event => event.preventDefault();
  }
}

function load(next) {
  file = next.file;
  bench.outline = bench.catalogue = null;
  $("name").value = file.name;
  forgetBook();
  forgetResults();
  editor.setText(next.text);
  editor.showProblems([]);
  edited(0);
}

function replace(next) {
  if (editor.text() !== file.clean && !confirm(`Leave ${file.name} without saving your changes?`)) return;
  remember();
  load(next);
}

async function unsaved(stem, text) {
  const { files } = await ask("menu");
  let name = `${stem}.toml`;
  for (let number = 2; files.includes(name); number++) name = `${stem}-${number}.toml`;
  return { file: { name, version: "", clean: text }, text };
}

const fresh = async system => unsaved("my-rule", await ask("new", { system }));
const example = async name => unsaved(name, await ask("example", { example: name }));

async function opened(name) {
  const { text, version, warning } = await ask("open", { name });
  notice(warning);
  return { file: { name, version, clean: text }, text };
}

async function open() {
  const { files, examples } = await ask("menu");
  const found = await pick("Open an example, or a file of yours", [
    ...files.map(name => ({ name, about: `Your file, in ${menu.folder}`, get: () => opened(name) })),
    ...examples.map(([name, title]) => ({ name: title, about: `Example: ${name}`, get: () => example(name) })),
  ]);
  if (found) replace(await found.get());
}

async function save() {
  await changes;
  const name = $("name").value.trim().replace(/(\.toml)?$/i, ending => ending || ".toml");
  const text = editor.text(), renamed = name !== file.name, was = file;
  try {
    const version = await ask("save", { name, text, version: renamed ? "" : file.version });
    file = { name, version, clean: text };
    for (const step of undoable) if (step.file === was) step.file = file;
    $("name").value = name;
    notice();
    renamed ? edited(0) : keep();
  } catch (fault) {
    if (fault.status !== 409) throw fault;
    notice(sentence(fault.problems[0]), ["Open that file instead", () => opened(name).then(replace, failed)]);
    $("name").select();
  }
}

async function first() {
  const [own, any] = [() => sessionStorage, () => localStorage].map(storage => {
    try { return JSON.parse(storage().getItem(KEPT)); } catch { return null; }
  });
  const kept = own ?? any;
  if (kept && kept.text !== kept.file.clean) {
    if (!own) notice(`These are your unsaved changes to ${kept.file.name}, from last time.`);
    return kept;
  }
  if (own) return own.file.version ? opened(own.file.name).catch(() => own) : own;
  if (menu.first.name) return opened(menu.first.name);
  if (menu.first.example) return example(menu.first.example);
  return fresh("");
}

addEventListener("unhandledrejection", event => {
  if (event.reason?.problems) { event.preventDefault(); failed(event.reason); }
});
addEventListener("keydown", event => {
  const action = (event.ctrlKey || event.metaKey) && { s: save, Enter: () => edited(0) }[event.key];
  if (action) { event.preventDefault(); action(); }
});
editor.onEdit(() => {
  undoable.length = 0;  // going back now would lose what was typed, and the box has its own undo
  $("undo").disabled = true;
  edited();
});
tabs($("scenario").querySelector("[role=tablist]"), () => loadBook(bench));
startResults(bench);
$("new").onclick = bench.startNew;
$("open").onclick = open;
$("save").onclick = save;
$("name").onkeydown = ({ key }) => { if (key === "Enter") save(); };
$("again").onclick = $("exact").onchange = () => edited(0);
$("undo").onclick = () => {
  const step = undoable.pop();
  $("undo").disabled = !undoable.length;
  if (step.file !== file) return load(step);
  editor.setText(step.text, true);
  edited(0);
};
$("text").readOnly = true;
load(await first().catch(fault => { failed(fault); return unsaved("my-rule", ""); }));
$("text").readOnly = false;
addEventListener("pagehide", keep);  // another tab may have kept its own since
