// The Rulebook panel: the game's steps and blocks, line by line. A change makes a variant, adds to
// one, or goes into the game itself.
import { $, button, capital, fill, h, link, words } from "./dom.js";
import { choice, field } from "./fields.js";
import { enter, offer, search } from "./picker.js";
import { chooseRule } from "./rules.js";
import { ask, latest } from "./server.js";

const NEW = "+", GAME = "*";  // beside the variants, which go by their place
const BLOCKS = { features: "feature", conditions: "condition", actions: "action" };
const FIRST_LINE = { features: [["when"], "true"], conditions: [["until"], "turn ends"], actions: [["extends"], "attack"] };
const asking = latest();
let chosen = null, parts = null, filter = "";

const where = ({ outline }) => chosen === GAME || outline?.variants[chosen] ? chosen : chosen === null && outline?.own_game ? GAME : NEW;

export async function loadBook(bench) {
  if ($("book").hidden) return;
  const asked = { game: where(bench) === GAME, variant: bench.outline?.variants[where(bench)]?.name };
  try {
    parts = await ask("lines", { ...bench.scenario(), asked }, { signal: asking() });
  } catch (fault) {
    if (!fault.problems) return;  // otherwise the run shows them, and the last lines stay to be mended
  }
  showBook(bench);
}

export function forgetBook() {
  chosen = parts = null;
  filter = "";
}

async function change(bench, path, text) {
  const place = where(bench), typed = text || null;
  if (place === GAME) await bench.change("set_line", { path, typed });
  else if (place !== NEW) await bench.change("set_rule", ({ variants }) => ({ variant: variants[place].name, path, typed }));
  else if (typed) await bench.change("set_rule", { variant: null, path, typed }).then(() => toLast(bench));
  await loadBook(bench);
}

function toLast(bench) {
  chosen = `${bench.outline.variants.length - 1}`;
}

async function addLine(bench, path) {
  const typed = await enter(`A new line of ${path.at(-1)}`, path[1] ? "Write it like: attack.bonus = usual + 2" : "Write it like: wounded = hp < max_hp / 2");
  const [, name, formula] = typed?.match(/^([^=]+)=(.*)/) ?? [];
  if (typed && !formula) throw { problems: [{ message: "A line is a name, an equals sign and a formula." }] };
  if (typed) await change(bench, [...path, ...name.trim().split(".")], formula.trim().replace(/^"(.*)"$/, "$1"));
}

async function addBlock(bench) {
  const kinds = Object.keys(BLOCKS), offers = kinds.map(kind => capital(BLOCKS[kind]));
  const about = "A feature is in force while a formula holds. A condition is given, and ends. An action is something to do on one's turn.";
  const kind = kinds[offers.indexOf(await offer("What kind of block?", about, ...offers))];
  const name = kind && await enter(`A new ${BLOCKS[kind]}`, "Its name:");
  if (!name) return;
  filter = name;
  await change(bench, [kind, name, ...FIRST_LINE[kind][0]], FIRST_LINE[kind][1]);
}

export function showBook(bench) {
  if ($("book").hidden) return;
  if (!parts?.length) {
    return fill($("book"), h("p", {}, parts ? "This game is written in Python, so it has no lines. Its rules are under Set-up."
      : bench.unreadable && "The lines appear once the mistake under Text is mended."));
  }
  const variants = bench.outline?.variants ?? [], place = where(bench);
  const places = [[NEW, "a new variant"], ...variants.map(({ name }, at) => [`${at}`, `“${name}”`]).slice(1), [GAME, "the game itself"]];
  const fromGallery = async () => {
    const count = variants.length;
    await chooseRule(bench, variants[place]?.name ?? null, true);
    if (bench.outline.variants.length > count) toLast(bench);
    await loadBook(bench);
  };
  const found = parts.map(part => ({ ...part, lines: search(part.lines.map(line =>
    ({ ...line, name: "", about: `${line.path.join(" ")} ${line.text} ${part.about ?? ""}` })), filter) })).filter(({ lines }) => lines.length);
  const isOwn = ({ lines }) => lines.some(({ own }) => own);
  const blocks = found.filter(({ path }) => path[0] in BLOCKS);
  const named = filter ? search(found.map(part => ({ name: part.path.at(-1), about: "", part })), filter).map(({ part }) => part) : [];
  const inOrder = [...new Set([...named, ...blocks.filter(isOwn), ...found.filter(part => !blocks.includes(part)), ...blocks])];
  fill($("book"),
    h("div", { class: "tools" },
      h("label", { class: "row wrap" }, "Changes go into", choice("book", "Changes go into", places, place, async own => { chosen = own; await loadBook(bench); })),
      h("div", { class: "row wrap" },
        h("input", { type: "search", "aria-label": "Find a line", placeholder: "Find a rule or a line", value: filter,
          oninput: ({ target }) => { filter = target.value; showBook(bench); } }),
        button("+ From the gallery", fromGallery), button("+ Block", () => addBlock(bench)))),
    h("p", { class: "small" }, "Change a line and press Enter; empty it to take that back. ", h("code", {}, "usual"), " stands for the line as it was."),
    h("div", {}, inOrder.map(part => showPart(bench, part, (filter && found.length < 12) || part === named[0] || part.path.join() === "attack" || (isOwn(part) && place !== GAME)))),
    h("p", { hidden: found.length > 0 }, "Nothing matches."));
}

const opened = new Map();  // by a part's path, once the user has opened or closed it

function showPart(bench, { path, about, source, lines }, usually) {
  const id = path.join("."), open = filter ? usually || opened.get(id) : opened.get(id) ?? usually;
  const toggle = () => { opened.set(id, !open); showBook(bench); };
  return h("div", { class: "part", role: "group", "aria-label": id },
    button([h("b", {}, capital(words(path.slice(path[0] in BLOCKS ? 1 : 0).join(": ")))), path[0] in BLOCKS && h("i", {}, BLOCKS[path[0]]), about && h("small", {}, capital(about), source && ` (${source})`)],
      toggle, { "aria-expanded": `${Boolean(open)}` }),
    open && h("div", {}, lines.map(line => h("label", { class: line.own && (line.was.length || where(bench) !== GAME) ? "line own" : "line" },
      h("span", {}, line.path.slice(path.length).join(".")),
      field(`line ${line.path}`, line.path.join("."), line.text, text => change(bench, line.path, text.replace(/\s*\n\s*/g, " ")), { tag: "textarea", rows: 1 }),
      (line.own || line.text === "usual") && line.was.map(text => h("small", {}, `was ${text}`))))),
    open && link("+ Line", () => addLine(bench, path)));
}
