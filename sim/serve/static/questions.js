// Questions beyond one fight. A range is written into the scenario, and then follows every edit.
import { button, capital, h, icon } from "./dom.js";
import { control, field } from "./fields.js";
import { pick } from "./picker.js";
import { find, showFinding } from "./results.js";
import { ask } from "./server.js";
import { labelOf } from "./sheet.js";
import { alter } from "./sides.js";

const ENOUGH = 2000;  // fights of each count, to know a share to about 2 points
const SCOPES = { a: "side A", b: "side B", both: "both sides", rules: "the rules", matchup: "the fight" };

// Each kind of fighter once, with a seat of theirs; side B first, since foes are what is asked about.
const fighters = ({ sides }) => [..."ba"].flatMap(side => [...new Map(sides[side].lineups.flatMap(({ members }, place) =>
  members.map(([name, count], at) => [name, { name, count, side, seat: [side, place, at] }]))).values()]);

export function showQuestions(bench) {
  const { sweep, has_groups: groups, matchup, settings } = bench.outline;
  return h("div", { role: "group", "aria-label": "Ask more" }, h("h2", {}, "Ask more"),
    h("div", {}, sweep.map(one => showRange(bench, one))),
    h("div", { class: "asks" },
      groups && button("How many make it even?", () => even(bench)),
      button("Try a range of a number", () => range(bench)),
      bench.outline.rates && button("Rate a creature", () => rate(bench)),
      groups && button("Best tactics", () => tactics(bench))),
    h("details", {}, h("summary", {}, "More settings"),
      [...matchup, ...settings].map(one => h("label", { class: "key" }, h("span", {}, labelOf(one.key)),
        control(`matchup ${one.key}`, labelOf(one.key), one, one.typed, typed => bench.change("set_key", { key: one.key, typed, of_matchup: matchup.includes(one) })),
        h("small", {}, capital(one.meaning))))));
}

function showRange(bench, { key, who, range, typed }) {
  const [scope, ...path] = key.split(".");
  const label = path[0] === "members" && who ? `How many: ${who}` : `${labelOf(path.slice(who ? 1 : 0).join(" "))} of ${who ?? SCOPES[scope]}`;
  const end = part => h("label", {}, part, field(`range ${key} ${part}`, `${label}: ${part}`, range[part] ?? 1, text =>
    bench.change("set_range", ({ sweep }) => ({ key, points: { ...sweep.find(one => one.key === key)?.range, [part]: text && !isNaN(text) ? Number(text) : text } })),
  { inputmode: "decimal" }));
  return h("div", { class: "card", role: "group", "aria-label": `Range ${key}` },
    h("div", { class: "row" }, h("b", { class: "grow" }, label), icon("✕", `Stop trying ${label}`, () => bench.change("set_range", { key, points: null }))),
    range ? h("div", { class: "range" }, ["from", "to", "step"].map(end)) : h("p", { class: "small" }, typed.replace(/[[\]"]/g, "")));
}

// About seven values around today's.
function around(typed) {
  const now = Number(typed), whole = Number.isInteger(now), step = whole ? Math.max(Math.round(Math.abs(now) / 8), 1) : 0.1;
  const from = now < 0 ? now - 3 * step : Math.max(now - 3 * step, Math.min(now, whole ? 1 : 0));
  return { from: +from.toFixed(3), to: +(now + 3 * step).toFixed(3), step };
}

async function range(bench) {
  const { outline } = bench, all = fighters(outline);
  const sheets = await Promise.all(all.slice(0, 12).map(({ seat }) => ask("sheet", { ...bench.scenario(), asked: { seat } })));
  const option = (prefix, owner) => ({ key, meaning, typed, gear, set }) => ({
    key: `${prefix}.${key}`, name: `${labelOf(key)} of ${owner}`, about: gear ? "every one in the catalogue" : `${capital(meaning)}; now ${typed}`,
    points: gear ? "all" : around(typed), rare: !set && !["rules", "matchup"].includes(prefix),
  });
  const found = await pick("Which number should be tried at several values?", [
    ...all.filter(() => outline.has_groups).map(({ name, side, count }) =>
      ({ key: `${side}.members.${name}`, name: `How many: ${name}`, about: `The number of them; now ${count}`, points: around(count) })),
    ...sheets.flatMap(({ name, fields }, place) => {
      const { side } = all[place], alone = all.filter(one => one.side === side).length === 1;
      return fields.filter(one => one.number || (one.gear && !one.list && one.choices.length > 1)).map(option(alone ? side : `${side}.${name}`, name));
    }),
    ...sheets.filter((_, place) => all[place].side === "a").slice(1, 2)
      .flatMap(({ fields }) => fields.filter(({ key }) => key === "level")).map(option("a", "all of side A")),
    ...outline.rules.filter(({ number }) => number).map(option("rules", SCOPES.rules)),
    ...outline.matchup.filter(({ number }) => number).map(option("matchup", SCOPES.matchup)),
  ]);
  if (!found) return;
  const { key, points } = found, upToNow = { ...points, to: points.to - 3 * points.step };
  await bench.change("set_range", { key, points }).catch(() => bench.change("set_range", { key, points: upToNow }));
}

async function even(bench) {
  const all = fighters(bench.outline), foes = all.filter(({ side }) => side === "b");
  const found = foes.length === 1 ? foes[0]
    : await pick("How many of whom?", all.map(one => ({ ...one, about: `On side ${one.side.toUpperCase()}; now ${one.count}` })));
  if (!found) return;
  const key = `${found.side}.members.${found.name}`;
  const points = await find("Looking for the even number…", "even", { key });
  if (points) await bench.change("set_range", { key, points, duels: ENOUGH });
}

async function rate(bench) {
  const foes = fighters(bench.outline).filter(({ side }) => side === "b");
  const who = foes.length === 1 ? foes[0] : await pick("Rate whom?", foes.map(one => ({ ...one, about: bench.outline.fighters[one.name] })));
  const found = who && await find(`Rating ${who.name}…`, "rating", { name: who.name });
  if (found) showFinding(found, "A rating is the level at which a standard party of four finds it a fair fight.");
}

async function tactics(bench) {
  const found = await find("Trying other priorities and targets…", "tactics", {});
  if (!found) return;
  const seats = fighters(bench.outline).filter(({ side }) => side === "a");
  const use = async rows => {
    for (const { fighter, priorities: value, targeting } of rows) {
      if (value) await bench.change("edit_fighter", { seat: seats.find(({ name }) => name === fighter).seat, key: "priorities", value });
      else await alter(bench, "a", side => { side.lineups[0].targeting = targeting; });
    }
  };
  const variants = Object.entries(Object.groupBy(found.better, ({ variant }) => variant));
  showFinding(found, "Side A's tactics are fitted against side B's as they are, and checked on fresh dice.",
    ...variants.map(([name, rows]) => [bench.outline.variants.length > 1 ? `Use those of “${name}”` : "Use these", () => use(rows)]));
}
