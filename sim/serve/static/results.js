// The right half: running the scenario, and showing its answer. The last good one stays.
import { $, button, failed, fill, h, notice, sentence, tabs, why } from "./dom.js";
import { showProblems } from "./editor.js";
import { ask, latest } from "./server.js";

const SLOW = 600;  // milliseconds before a job shows its progress
const running = latest(), drawing = latest(), telling = latest();
const jobs = new Set();
let signal = running();
let answered = null;  // the scenario that is shown, and what has been fetched of it
let fresh = false;  // whether that is the scenario in the editor
let slow = true;  // whether it may be a group fight, which gets a first look
let state = "", bench;

function say(text, stale = !fresh) {
  state = text;
  $("status").textContent = text;
  $("shown").classList.toggle("stale", stale);
  $("peek").textContent = stale ? text.replace(/ This is .*/, "") : $("evens").querySelector("b")?.textContent ?? $("answer").textContent;
}

// A job that the Stop button ends.
async function watched(doing, what, body, more = {}) {
  const job = {}, bar = $("progress");
  const show = () => {
    const slow = [...jobs].findLast(one => one.doing);
    $("stop").hidden = !slow;
    bar.hidden = !slow?.share;
    $("status").textContent = slow?.doing ?? state;
    bar.value = slow?.share ?? 0;
  };
  const timer = setTimeout(() => { job.doing = doing; show(); }, SLOW);
  jobs.add(job);
  try {
    const progress = share => { job.share = share; show(); };
    return await ask(what, body, { progress, ...more, signal: AbortSignal.any([signal, more.signal ?? signal]) });
  } finally {
    clearTimeout(timer);
    jobs.delete(job);
    show();
  }
}

// The text has changed, so whatever is under way is of no use.
export function outdated() {
  signal = running();
  fresh = false;
  showProblems([]);
  fill($("finding"));
  $("again").hidden = true;
  $("results").ariaBusy = true;
  say("Running…");
}

export function forgetResults() {
  answered = null;
  $("shown").hidden = true;
  fill($("pictures"));
  fill($("numbers"));
}

function settle(text) {
  // Whatever was not redrawn for this answer belongs to an earlier one.
  if (!fresh) for (const part of $("shown").querySelectorAll(".old")) part.remove();
  $("results").ariaBusy = false;
  $("again").hidden = false;
  say(text);
}

export async function run(scenario) {
  const warnings = [];
  const show = found => {
    answered = { scenario, seed: 0, plot: 0, table: 0 };
    fresh = true;
    slow = found.group_fights > 0;
    showAnswer(found, warnings);
    say(found.method);
  };
  try {
    const first = slow && await watched("Fighting…", "glance", scenario);
    if (first) show(first);
    show(await watched(`${first ? first.method : ""} Fighting…`.trim(), "run", scenario, { warnings }));
    settle(state);
    fetchShown();
  } catch (fault) {
    if (!fault.problems) return failed(fault);
    fresh = false;
    const last = answered ? " This is the last good answer." : "";
    if (!fault.status) return settle(`${why(fault)}${last}`);
    showProblems(fault.problems, scenario.name);
    settle(`The scenario has a mistake.${last}`);
    fill($("finding"), h("p", { class: "wrong" }, sentence({ ...fault.problems[0], file: "" })));
  }
}

// A question that takes a run of its own. Gives nothing if it is stopped, or the scenario changes.
export async function find(doing, what, asked) {
  await bench.inTurn(() => {});
  if (!document.body.classList.contains("answering") && $("flip").offsetHeight) $("flip").click();
  fill($("finding"), h("p", { class: "card" }, doing));
  drawing();  // the plots wait
  try {
    const found = await watched(doing, what, { ...bench.scenario(), asked });
    fill($("finding"));
    fetchShown();
    return found;
  } catch (fault) {
    fill($("finding"), fault.problems && h("p", { class: "wrong" }, why(fault)));
  }
}

export function showFinding({ sentences, headings, rows, command }, about, ...offers) {
  const cells = (tag, row) => h("tr", {}, row.map(text => h(tag, {}, text)));
  fill($("finding"), h("div", { class: "card" },
    h("p", {}, h("b", {}, sentences.join(" "))),
    h("div", { class: "scroll", hidden: !rows.length }, h("table", {}, h("thead", {}, cells("th", headings)), h("tbody", {}, rows.map(row => cells("td", row))))),
    h("p", { class: "small" }, about, " Once this is saved, the command is ", h("code", {}, command)),
    h("div", { class: "row" }, [...offers, ["Close", () => fill($("finding"))]].map(([word, action]) => button(word, action)))));
  $("results").scrollTop = 0;
}

function showEvens(evens) {
  const keep = ({ key, count }) => bench.change("keep_count", { key, count });
  fill($("evens"), evens.map(one => h("p", { class: "card row" }, h("b", { class: "grow" }, one.sentence),
    one.crosses && button(`Fight ${one.count}`, () => keep(one)))));
}

function showAnswer(found, warnings) {
  const list = (title, items) => items.length > 0 && [h("h3", {}, title), h("ul", {}, items.map(item => h("li", {}, item)))];
  const which = $("which").value;
  document.title = `${found.title} · sim`;
  $("shown").hidden = false;
  $("answer").textContent = found.sentences;
  showEvens(found.evens ?? []);
  $("card").innerHTML = found.scorecard;  // the report's template, which escapes every word
  fill($("warnings"), warnings.slice(0, 20).map(text => h("li", { class: "caution" }, text)),
    warnings.length > 20 && h("li", { class: "caution" }, `${warnings.length - 20} more warnings: sim run prints them all.`));
  fill($("assumptions"),
    list("Where the source is silent", found.assumptions.map(({ key, value, meaning, variants }) =>
      [`${meaning}: `, h("code", {}, `${key} = ${value}`), ` (${variants})`])),
    list("The fighters", found.remarks), list("Simplifications", found.simplifications),
    found.credit && [h("h3", {}, "Credit"), h("p", {}, found.credit)]);
  fill($("which"), found.fights.map(([place, name]) => h("option", { value: place }, name)));
  $("which").value = found.fights.some(([place]) => `${place}` === which) ? which : found.fights.at(-1)[0];
  for (const part of [...$("pictures").children, ...$("numbers").children]) part.classList.add("old");
  fill($("stands-out"));
  telling();
  fill($("story"));
}

// Only what is looked at is made, and piece by piece, so that an edit never waits long.
async function fetchShown() {
  const shown = answered, own = { signal: drawing() };
  if (!shown) return;
  const fetchEach = async (what, parent, draw) => {
    while (shown[what] !== null) {
      const found = await watched("Drawing…", what, { ...shown.scenario, place: shown[what] }, own);
      const old = [...parent.children].slice(shown[what]);
      if (!found) for (const part of old) part.remove();
      else if (old.length) old[0].replaceWith(draw(found));
      else parent.append(draw(found));
      shown[what] = found && shown[what] + 1;
    }
  };
  try {
    if (!$("fight").hidden) tell();
    if (!$("numbers").hidden) await fetchEach("table", $("numbers"), table);
    if (!$("plots").hidden) {
      await fetchEach("plot", $("pictures"), picture);
      const found = await watched("Reading…", "standouts", shown.scenario, own);
      fill($("stands-out"), found.map(text => h("li", {}, text)));
    }
  } catch (fault) {
    failed(fault);
  }
}

const picture = ({ address: src, description: alt, width, height, wide }) =>
  h("figure", { class: wide && "wide" }, h("div", { class: "scroll" }, h("img", { src, alt, width, height })));

function table({ name, title, about, headings, figures, rows, total }) {
  const cells = (tag, row) => h("tr", {}, row.map((text, place) => h(tag, { class: figures[place] && "figure" }, text)));
  return h("div", { id: `table-${name}` }, h("h3", {}, title),
    h("p", { class: "small" }, about, rows.length < total && ` These are the first ${rows.length} of ${total} rows; the downloads have them all.`),
    h("div", { class: "scroll", tabindex: 0 },
      h("table", {}, h("thead", {}, cells("th", headings)), h("tbody", {}, rows.map(row => cells("td", row))))));
}

function tell() {
  const body = { ...answered.scenario, place: Number($("which").value), seed: answered.seed };
  watched("Telling…", "fight", body, { signal: telling() }).then(story => fill($("story"), story), failed);
}

function give(content, name) {
  const href = URL.createObjectURL(new Blob([content]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function startResults(given) {
  bench = given;
  const stem = () => bench.scenario().name.replace(/^.*[\\/]|\.toml$/gi, "");
  const download = (what, ending) => async () => {
    try {
      const packed = await watched("Writing the file…", what, answered.scenario);
      give(Uint8Array.from(atob(packed), letter => letter.charCodeAt(0)), stem() + ending);
    } catch (fault) {
      if (fault.problems) failed(fault); else notice("The download was stopped before it was ready.");
    }
  };
  tabs($("shown").querySelector("[role=tablist]"), fetchShown);
  $("get-report").onclick = download("report", "-report.zip");
  $("get-csv").onclick = download("csv", ".csv");
  $("get-scenario").onclick = () => give(answered.scenario.text, `${stem()}.toml`);
  $("which").onchange = tell;
  $("another").onclick = () => { answered.seed += 1; tell(); };
  $("stop").onclick = () => {
    signal = running();
    for (const part of $("shown").querySelectorAll(".old")) part.remove();
    settle(fresh ? state : answered ? "Stopped. This is the answer from before." : "Stopped.");
    $("again").focus();
  };
  $("flip").onclick = () => {
    const answering = document.body.classList.toggle("answering");
    $("flip-to").textContent = answering ? "‹ Back to the scenario" : "See the answer ›";
    scrollTo(0, 0);
  };
}
