// The two sides: who fights, how many, in what order, and in which encounters of a day.
import { button, capital, h, icon, link, notice } from "./dom.js";
import { choice, field } from "./fields.js";
import { enter, offer } from "./picker.js";
import { recruit } from "./recruit.js";
import { ask } from "./server.js";

const lineup = members => ({ members });

// `change` alters a copy of the side as it is when its turn comes.
export const alter = (bench, side, change) => bench.change("set_side", ({ sides }) => {
  const copy = structuredClone(sides[side]);
  change(copy);
  copy.lineups = copy.lineups.filter(({ members, rest }) => rest || members.length);
  return { side, ...copy };
});

export function moved(list, from, to) {
  if (from >= 0 && to >= 0 && to < list.length) list.splice(to, 0, ...list.splice(from, 1));
  return list;
}

function regroup(side, mode) {
  const fights = side.lineups.filter(({ rest }) => !rest), counts = new Map();
  for (const [name, count] of fights.flatMap(({ members }) => members)) counts.set(name, (counts.get(name) ?? 0) + count);
  side.day = mode === "day";
  side.lineups = mode === "together" ? fights.length > 1 ? [lineup([...counts])] : fights
    : fights.length > 1 || side.day ? fights : [...counts].map(member => lineup([member]));
}

export function showSide(bench, letter) {
  const { sides, has_groups: groups, rests } = bench.outline, { lineups, day } = sides[letter];
  const label = `Side ${letter.toUpperCase()}`, next = [letter, lineups.length, 0];
  const modes = [["together", "all together"], ["each", "each alone"], ...letter === "b" ? [["day", "a day, one after another"]] : []];
  const same = { name: "The same, to change something", take: () => alter(bench, letter, side => side.lineups.push(side.lineups.at(-1))) };
  const several = day || lineups.length > 1 || lineups[0]?.members.length > 1;
  return h("div", { role: "group", "aria-label": label, class: `side ${letter}` },
    h("div", { class: "row wrap heading" },
      h("h2", { class: "grow" }, h("b", {}, letter.toUpperCase()), letter === "a" ? "Who fights" : "Against"),
      groups && several && choice(`mode ${letter}`, `How ${label} fights`, modes, day ? "day" : lineups.length > 1 ? "each" : "together",
        mode => alter(bench, letter, side => regroup(side, mode)))),
    h("div", {}, lineups.map((one, place) => showLineup(bench, letter, one, place))),
    h("div", {},
      !day && link("+ Another to compare", () => recruit(bench, "Who else should be tried here?", next, lineups.length ? [same] : [])),
      groups && letter === "b" && (day || lineups.length === 1) && link("+ Next encounter", () => nextEncounter(bench)),
      groups && letter === "b" && (day || lineups.length === 1) && rests.map(rest => link(`+ ${capital(rest)} rest`, () => nextEncounter(bench, rest)))));
}

// A rest comes with the encounter that follows it.
const nextEncounter = (bench, rest = null) => {
  const within = { ...bench, change: (what, asked) => bench.change(what, { ...asked, encounter_after: { rest } }) };
  return recruit(within, rest ? `Who comes after the ${rest} rest?` : "Who comes next?", ["b", bench.outline.sides.b.lineups.length, 0]);
};

function showLineup(bench, letter, one, place) {
  const { sides, has_groups: groups } = bench.outline, { lineups, day } = sides[letter];
  const change = action => alter(bench, letter, side => action(side.lineups[place]));
  const number = lineups.slice(0, place + 1).filter(({ rest }) => !rest).length;
  const title = one.rest ? `${capital(one.rest)} rest` : day ? `Encounter ${number}` : one.name;
  const earlier = lineups.findLastIndex(({ rest }, at) => at < place && !rest);  // it changes places with that encounter
  const head = (title || day) && h("div", { class: "row caption" }, h("span", { class: "grow" }, title),
    day && earlier >= (one.rest ? 1 : 0) && icon("↑", `Move ${title} earlier`, () => alter(bench, letter, ({ lineups: all }) => { [all[earlier], all[place]] = [all[place], all[earlier]]; })),
    one.rest && icon("✕", `Remove the ${one.rest} rest`, () => alter(bench, letter, side => side.lineups.splice(place, 1))));
  if (one.rest) return h("div", { class: "card rest" }, head);
  return h("div", { class: "card", role: "group", "aria-label": `Lineup ${letter.toUpperCase()}${place + 1}` },
    h("div", {}, head),
    h("div", {}, one.members.map((member, at) => showMember(bench, [letter, place, at], member, change))),
    groups && h("div", { class: "foot" },
      link("+ Add a fighter", () => recruit(bench, "Who joins them?", [letter, place, one.members.length])),
      (one.members.length > 1 || one.members[0]?.[1] > 1 || one.targeting) && tactics(bench, [letter, place, 0], one, change)));
}

function showMember(bench, seat, [name, count], change) {
  const { sides, fighters, has_groups: groups } = bench.outline, { lineups } = sides[seat[0]];
  const { members, front } = lineups[seat[1]];
  const place = ({ members }) => members[seat[2]]?.[0] === name ? seat[2] : members.findIndex(([one]) => one === name);
  const ahead = members.slice(0, seat[2]).reduce((sum, [, number]) => sum + number, 0);
  const recount = typed => /^\d+$/.test(typed) ? change(one => { one.members[place(one)][1] = Number(typed); })
    : Promise.reject({ problems: [{ message: "Write a whole number." }] });
  const swept = bench.outline.sweep.find(({ key, who }) => who === name && key.startsWith(`${seat[0]}.members.`));
  const alone = members.length === 1 && lineups.filter(({ rest }) => !rest).length === 1;
  return h("div", { class: "member" },
    swept ? h("span", { class: "count swept", title: "Several numbers are tried: see Ask more" }, swept.range ? `${swept.range.from}–${swept.range.to}` : "…")
      : groups && field(`count ${seat} ${name}`, `How many: ${name}`, count, recount, { class: "count", type: "number", min: 1 }),
    button([h("b", {}, name), front <= ahead && front && h("i", {}, "behind"), h("small", {}, fighters[name])],
      () => bench.openSheet(seat), { class: "who", "aria-label": `Edit ${name}`, "data-key": `sheet ${seat}` }),
    h("span", { class: "row" },
      seat[2] > 0 && icon("↑", `Move ${name} forward`, () => change(one => moved(one.members, place(one), place(one) - 1))),
      icon("⇄", `Replace ${name}`, () => recruit(bench, `Who fights in place of ${name}?`, seat), { "data-key": `replace ${seat}` }),
      !alone && icon("✕", `Remove ${name}`, () => change(one => place(one) < 0 || one.members.splice(place(one), 1)))));
}

function tactics(bench, seat, { name, members, front, targeting }, change) {
  const size = members.reduce((sum, [, count]) => sum + count, 0), id = seat.slice(0, 2).join();
  const ranks = Array.from({ length: Math.min(size - 1, 20) }, (_, place) => [`${place + 1}`, `the first ${place + 1}`]);
  const row = (label, control) => h("label", { class: "key" }, h("span", {}, label), control);
  return h("details", {}, h("summary", {}, "Name, ranks and targets"),
    row("Name", field(`name ${id}`, "Name of the group", name, name => change(one => { one.name = name; }), { placeholder: "after who is in it" })),
    row("In front", choice(`front ${id}`, "In front", [["", "everyone"], ...ranks], `${front ?? ""}`,
      typed => change(one => { one.front = Number(typed) || null; }))),
    row("They attack", choice(`targeting ${id}`, "They attack", bench.outline.targeting, targeting ?? "engaged",
      typed => change(one => { one.targeting = typed === "engaged" ? null : typed; }))),
    link("Keep this party for other scenarios", () => keepParty(bench, seat, name)));
}

async function keepParty(bench, seat, called) {
  const name = await enter("Keep this party", "It is saved in the folder, and offered wherever you choose a fighter. Its name:", called || "my party");
  if (!name) return;
  const file = `${name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "my"}.party.toml`;
  const text = await ask("party", { ...bench.scenario(), asked: { seat, name } });
  const old = await ask("open", { name: file }).catch(() => ({ text, version: "" }));
  if (old.text !== text && !await offer("Replace it?", `${file} holds another party, or an earlier state of this one.`, "Replace it")) return;
  await ask("save", { name: file, text, version: old.version });
  notice(`${name} is kept, in ${file}.`);
}
