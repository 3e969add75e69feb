// The text box, with line numbers, colours, and marks on the lines that are wrong or just written.
import { $, button, fill, h, sentence } from "./dom.js";

const TOKEN = /(^\s*\[.*?\]+(?=\s*(?:#|$)))|("(?:[^"\\]|\\.)*"|'[^']*')|(#.*)|[^"'#]+|./gs;
const box = $("text"), mirror = $("mirror");
let drawn = [];

const coloured = line => h("div", {}, [...line.matchAll(TOKEN)].map(([text, table, string, comment]) =>
  table || string || comment
    ? h("span", { class: table ? "table" : string ? "string" : "comment" }, text) : text));

// Returns the lines that are new.
function draw() {
  const lines = box.value.split("\n"), most = Math.min(lines.length, drawn.length);
  let head = 0, tail = 0;
  while (head < most && lines[head] === drawn[head]) head++;
  while (head + tail < most && lines.at(-1 - tail) === drawn.at(-1 - tail)) tail++;
  const old = [...mirror.children], fresh = lines.slice(head, lines.length - tail).map(coloured);
  const together = document.createDocumentFragment();
  for (const line of old) line.classList.remove("fresh");
  for (const line of old.slice(head, old.length - tail)) line.remove();
  for (const line of fresh) together.append(line);
  mirror.insertBefore(together, old[old.length - tail] ?? null);
  drawn = lines;
  box.scrollTop = 0;
  return fresh;
}

const scrollTo = line => { $("editor").scrollTop = (line?.offsetTop ?? 0) - $("editor").clientHeight / 3; };

export const showFresh = () => scrollTo(mirror.querySelector(".wrong, .fresh"));

export function onEdit(edited) {
  box.oninput = () => { draw(); edited(box.value); };
}

export function setText(value, marked = false) {
  const before = new Set(drawn), old = box.value;
  let tail = 0;
  while (tail < Math.min(old.length, value.length) && old.at(-1 - tail) === value.at(-1 - tail)) tail++;
  box.value = value;
  if (document.activeElement === box) box.setSelectionRange(value.length - tail, value.length - tail);
  const fresh = draw().filter(line => marked && !before.has(line.textContent));
  for (const line of fresh) line.classList.add("fresh");
  if (!marked || fresh.length) scrollTo(fresh[0]);
}

function goTo(line) {
  const start = drawn.slice(0, line - 1).reduce((sum, one) => sum + one.length + 1, 0);
  $("text-tab").click();
  box.focus({ preventScroll: true });
  box.setSelectionRange(start, start + (drawn[line - 1] ?? "").length);
  mirror.children[line - 1]?.scrollIntoView({ block: "center" });
}

export function showProblems(problems, name) {
  for (const line of mirror.querySelectorAll(".wrong")) line.classList.remove("wrong");
  box.ariaInvalid = problems.length > 0;
  fill($("problems"), problems.slice(0, 30).map(problem => {
    if (problem.file !== name) return h("li", {}, sentence(problem));
    const { line, key, message } = problem;
    mirror.children[line - 1]?.classList.add("wrong");
    return h("li", {}, line && button(`Line ${line}`, () => goTo(line)), sentence({ key, message }));
  }));
}
