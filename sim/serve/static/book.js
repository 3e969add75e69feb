// The rulebook's lines. Changing one under the baseline makes a variant; under a variant, adds to it.
import { $, fill, h, select } from "./dom.js";
import { field } from "./fields.js";
import { words } from "./form.js";
import { ask, latest } from "./server.js";

const asking = latest();
let chosen = "", lines = null, filter = "";

export async function loadBook(bench) {
  if ($("book").hidden) return;
  try {
    lines = await ask("lines", { ...bench.scenario(), variant: chosen }, { signal: asking() });
  } catch (fault) {
    if (!fault.problems) return;  // otherwise the run shows them, and the last lines stay to be mended
  }
  showBook(bench);
}

export function forgetBook() {
  chosen = filter = "";
  lines = null;
}

export function showBook(bench) {
  if (!lines?.length) {
    return fill($("book"), h("p", {}, lines
      ? "This system is written in Python, so it has no lines. Its rules are under Set-up."
      : "The lines appear once the text below is mended."));
  }
  const variants = bench.outline?.variants ?? [], names = variants.map(one => one.name);
  const variant = names.indexOf(chosen) > 0 && variants[names.indexOf(chosen)];
  const change = async ({ path }, typed) => {
    if (variant) return bench.change("key", { path: ["variants", chosen, ...path], typed: typed || null });
    if (!typed) return showBook(bench);
    const name = `new ${words(path.slice(1).join(" "))}`;
    await bench.change("variant", { variant: name, path, typed }, made => { chosen = made.variants.at(-1).name; });
  };
  const matches = lines.filter(({ path, text }) => words(`${path.join(" ")} ${text}`).includes(words(filter.trim().toLowerCase())));
  fill($("book"),
    h("div", { class: "row" },
      select("The lines of which variant", (names.length ? names : [""]).map(name => [name, name || "as printed"]),
        variant ? chosen : names[0] ?? "", ({ target }) => { chosen = target.value; loadBook(bench); }),
      h("input", { "aria-label": "Find a line", placeholder: "Find a line", value: filter,
        oninput: ({ target }) => { filter = target.value; showBook(bench); } })),
    h("p", { class: "small" }, variant
      ? `Change a line and press Enter, and “${chosen}” plays by it. Empty a line to take that back. `
      : "Change a line and press Enter, and it becomes a variant to compare. ",
      h("code", {}, "usual"), " stands for the line as it was."),
    h("div", { class: "lines" }, matches.map((line, place) => {
      const [section, ...name] = line.path;
      // A mistake keeps the book from being read, so the text knows best what was typed.
      const typed = variant && variant.keys.find(({ path }) => path.join() === line.path.join())?.typed;
      const was = typed ? line.earlier : line.before;
      return h("div", {}, h("h2", { hidden: section === matches[place - 1]?.path[0] }, words(section)),
        h("label", { class: typed ? "line own" : "line" }, h("span", {}, name.join(".")),
          field(`line ${chosen} ${line.path}`, line.path.join("."), typed || line.text,
            text => change(line, text.replace(/\s*\n\s*/g, " ")), { tag: "textarea", rows: 1 }),
          was.map(text => h("small", {}, `was ${text}`))));
    })));
}
