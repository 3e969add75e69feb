// Filling a seat: from the catalogue, a kept party, a pasted stat block or a bestiary's file.
import { $, h, notice } from "./dom.js";
import { fresh, replace } from "./files.js";
import { offer, paste, pick } from "./picker.js";
import { ask } from "./server.js";

const MOST_BYTES = 50_000_000;
const bestiaries = new Map();  // by game: the creatures of the files opened since the page loaded

export async function recruit(bench, title, seat, more = []) {
  const { own, stock, parties } = await ask("choices", bench.scenario());
  const first = bench.outline.sides.a.lineups[0]?.members[0]?.[0];
  const [, level = 4] = (own.find(([name]) => name === first) ?? stock.find(([name]) => name === first))?.[1].match(/level (\d+)/) ?? [];
  const seated = kind => ([name, about]) => ({ name, about, kind, take: () => join(bench, "seat_fighter", { seat, name }) });
  const found = await pick(title, [
    ...own.map(seated("yours")),
    ...parties.map(([name, about, file]) => ({ name, about, kind: "kept party", take: () => join(bench, "add_party", { seat, file }) })),
    ...(bestiaries.get(bench.outline.system) ?? []).map(one => ({ ...one, kind: "bestiary", take: () => add(bench, seat, one) })),
    ...stock.map(seated()).map(one => ({ ...one, rare: /^class \w+, level/.test(one.about) && !one.name.endsWith(` ${level}`) })),
  ], [
    ...more,
    { name: "New character", take: () => bench.change("new_fighter", { seat }).then(() => bench.openSheet(seat, true)) },
    { name: "Paste a stat block", take: () => pasteBlock(bench, seat) },
    { name: "Open a bestiary", take: () => openBestiary(bench, seat) },
  ]);
  await found?.take();
}

// A creature that cannot be played whole comes in only if the user says so.
async function join(bench, what, asked) {
  try {
    await bench.change(what, asked);
  } catch (fault) {
    const lack = fault.problems?.find(({ message }) => message.includes("weapons_only"));
    if (!lack) throw fault;
    const about = `${lack.message.replace(/[^.]*weapons_only.*/, "")} It would be weaker than printed, and every answer will say so.`;
    if (await offer("Not all of it can be played", about, "Fight it with weapons only")) await bench.change(what, { ...asked, weapons_only: true });
  }
}

async function add(bench, seat, { name, keys }, notes = []) {
  await join(bench, "add_block", { seat, name, keys });
  const said = [$("notice").querySelector("span")?.textContent, ...notes.slice(0, 5), notes.length > 5 && `${notes.length - 5} more.`];
  notice(said.filter(Boolean).join(" "));
}

async function read(bench, blob, file) {
  if (blob.size > MOST_BYTES) throw { problems: [{ file, message: "is larger than the limit of 50 MB. Split it." }] };
  const reader = new FileReader();
  await new Promise(done => { reader.onloadend = done; reader.readAsDataURL(blob); });
  return ask("creatures", { ...bench.scenario(), content: reader.result.split(",").at(-1), asked: { file } });
}

export async function pasteBlock(bench, seat, text) {
  const about = "Copy it from a book or a web page. To correct a creature, paste it again under the same name.";
  const found = await paste("Paste a stat block", about, typed => read(bench, new Blob([typed]), "pasted text"), text);
  if (found) await take(bench, seat, found);
}

function openBestiary(bench, seat) {
  h("input", { type: "file", onchange: async ({ target: { files: [file] } }) => {
    notice(`Reading ${file.name}…`);
    const found = await read(bench, file, file.name);
    notice();
    await take(bench, seat, found);
  } }).click();
}

async function take(bench, seat, { other, creatures, notes }) {
  if (other) {
    const about = `This is written for ${other}, and the scenario plays ${bench.outline.system}.`;
    if (!await offer(`Switch to ${other}?`, about, `Start a ${other} scenario with it`) || !replace(await fresh(other))) return;
    seat = ["b", 0, 0];
  }
  let [chosen] = creatures;
  if (creatures.length > 1) {
    const game = other ?? bench.outline.system;
    bestiaries.set(game, [...new Map([...bestiaries.get(game) ?? [], ...creatures].map(one => [one.name, one])).values()]);
    const unread = { name: "What was not read" }, title = `Which of these ${creatures.length.toLocaleString("en")} creatures?`;
    while ((chosen = await pick(title, creatures, notes.length ? [unread] : [])) === unread) {
      await offer(unread.name, notes.map(text => h("p", {}, text)), "Back");
    }
    notes = [];
  }
  if (chosen) await add(bench, seat, chosen, notes);
}
