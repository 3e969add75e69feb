// Starting, opening and saving a scenario, and saying truly whether it is saved.
import { $, failed, notice, sentence } from "./dom.js";
import { drafts, sendAll } from "./fields.js";
import { bookChanged, bookSaved, hand, isUnsaved, keep, leftBehind, resume, startKeeping } from "./hand.js";
import { pick } from "./picker.js";
import { ask } from "./server.js";

const LOOK = 2000;  // milliseconds between looks at the saved file
const menu = await ask("menu");
let bench;

export function showSaved() {
  $("saved").textContent = hand.file.version && !isUnsaved() ? "Saved" : "Not saved";
  keep();
}

async function unsaved(stem, text) {
  const { files } = await ask("menu");
  let name = `${stem}.toml`;
  for (let number = 2; files.includes(name); number++) name = `${stem}-${number}.toml`;
  return { file: { name, version: "", clean: text }, text };
}

export const fresh = async system => unsaved("my-rule", await ask("new", { asked: { system } }));
const example = async name => unsaved(name, await ask("example", { asked: { example: name } }));

async function opened(name) {
  const { text, version, warning } = await ask("open", { name });
  return { file: { name, version, clean: text }, text, warning };
}

// Gives whether the user went on.
export function replace(next) {
  if (isUnsaved() && !confirm(`Leave ${hand.file.name} without saving your changes?`)) return false;
  resume(next);
  bench.load();
  notice(next.warning);
  return true;
}

export async function startNew() {
  const all = await ask("titles");
  const system = await pick("Start a new scenario: which game?", all.map(([name, about]) => ({ name, about })));
  if (system) replace(await fresh(system.name));
}

async function open() {
  const { files, examples } = await ask("menu");
  const found = await pick("Open an example, or a file of yours", [
    ...(await leftBehind()).map(kept => ({ name: `Unsaved: ${kept.file.name}`, get: () => kept,
      about: `Left in a tab that was closed${kept.time ? `, ${new Date(kept.time).toLocaleString()}` : ""}` })),
    ...files.filter(name => !name.endsWith(".party.toml")).map(name => ({ name, about: `Your file, in ${menu.folder}`, get: () => opened(name) })),
    ...examples.map(([name, title]) => ({ name: title, about: `Example: ${name}`, get: () => example(name) })),
  ]);
  if (found) replace(await found.get());
}

const openInstead = (words, name) => [words, () => opened(name).then(replace, failed)];

async function save() {
  const name = $("name").value.trim().replace(/(\.toml)?$/i, ending => ending || ".toml");
  await sendAll();
  await bench.inTurn(async () => {
    const { file, text, book } = hand;
    try {
      const version = await ask("save", { name, text, version: name === file.name ? file.version : "" });
      Object.assign(file, { name, version, clean: text });
      $("name").value = name;
    } catch (fault) {
      if (fault.status !== 409) throw fault;
      $("name").select();
      return notice(sentence(fault.problems[0]), openInstead("Open that file instead", name));
    }
    if (bookChanged()) bookSaved(book, await ask("save", { name: book.name, text: book.text, version: book.version }));
    const left = [...drafts.values()].map(({ typed, label }) => `“${typed}” (${label})`);
    notice(left.length > 0 && `The file is saved without ${left.join(", ")}, which the scenario cannot take yet.`);
  }).finally(showSaved);
}

// Once the file is gone or different, the page has the only copy of its text.
async function lookAtDisk() {
  const { file } = hand, { name, version } = file;
  if (!version || file.clean === null || document.hidden) return;
  const found = await ask("open", { name }).catch(fault => fault.status ? {} : { version });
  if (found.version === version) return;
  await bench.inTurn(() => {
    if (file !== hand.file || file.version !== version) return;
    file.clean = null;
    showSaved();
    if (found.version) notice(`${name} has changed on disk.`, openInstead("Open it as it is now", name));
    else notice(`${name} is gone from the folder. Save writes it again.`);
  });
}

async function first() {
  const { reloaded, left } = await startKeeping(menu);
  if (reloaded && (reloaded.unsaved || !reloaded.file.version)) return reloaded;
  if (reloaded) return opened(reloaded.file.name).catch(() => reloaded);
  if (left.length) {
    const more = left.length > 1 ? " What other tabs left unsaved is under Open." : "";
    return { ...left[0], warning: `These are your unsaved changes to ${left[0].file.name}, from last time.${more}` };
  }
  if (menu.first.name) return opened(menu.first.name);
  return menu.first.example ? example(menu.first.example) : fresh("");
}

export async function startFiles(given) {
  bench = given;
  replace(await first().catch(async fault =>
    ({ ...await unsaved("my-rule", ""), warning: fault.problems.map(sentence).join(" ") })));
  $("new").onclick = startNew;
  $("open").onclick = open;
  $("save").onclick = save;
  $("name").onkeydown = ({ key }) => { if (key === "Enter") save(); };
  addEventListener("focus", lookAtDisk);
  addEventListener("pagehide", () => keep(false));  // a duplicate of this tab takes its copy
  setInterval(lookAtDisk, LOOK);
  await lookAtDisk();
}
