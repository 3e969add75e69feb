// A character sheet. Its fields are the system's keys: those that any table asks for come first.
import { button, capital, h, icon, link, words } from "./dom.js";
import { control, field } from "./fields.js";
import { offer, pick, search } from "./picker.js";
import { moved } from "./sides.js";

const WHO = ["class", "level"], LISTS = ["spells", "priorities"];
const SCORES = ["str", "dex", "con", "int", "wis", "cha", "rea", "will"];
const LABELS = { hp: "Hit points", ac: "Printed Armor Class", bab: "Base attack bonus", dr: "Damage reduction", duels: "Fights of each set-up" };
const FEW = 16;  // keys, which are then all in view
let filter = "";

export const labelOf = key => LABELS[key] ?? capital(SCORES.includes(key) ? key : words(key));

export function showSheet(bench, seat, { name, own, health, fields, facts, remarks }) {
  const set = (key, value) => bench.change("edit_fighter", { seat, key, ...value });
  const left = new Set(fields), take = test => [...left].filter(one => test(one) && left.delete(one));
  const named = keys => keys.flatMap(key => take(one => one.key === key));
  const show = one => {
    const label = labelOf(one.key), isList = one.list && (one.choices.length || one.list.length > 1);
    const asRecords = one.records && !(one.gear && one.choices.length);
    return h("div", { class: `entry${isList || asRecords || (!one.gear && one.typed.length > 40) ? " wide" : ""}${one.own ? " own" : ""}`, title: one.meaning },
      h("span", {}, label, one.own && !WHO.includes(one.key) && icon("↺", `Put ${label} back`, () => set(one.key, {}))),
      asRecords ? records(bench, seat, one) : isList ? list(bench, seat, one) : control(`sheet ${seat} ${one.key}`, label, one, one.typed, typed => set(one.key, { typed })));
  };
  const part = (title, found, kind = "") => h("div", { hidden: !found.length }, title && h("h2", {}, title), h("div", { class: `entries ${kind}` }, found.map(show)));
  const parts = [
    part("", named([...WHO, health]), "three"),
    part("Scores", named(SCORES), "scores"),
    part("Gear", take(one => one.gear && one.key !== "area")),
    part("Spells and tactics", named(LISTS).filter(one => one.choices.length || one.list?.length)),
    part("Also", take(one => (fields.length <= FEW || (one.set && one.typed !== "none")) && !["guessed", "left_out"].includes(one.key))),
  ];
  const rest = search([...left].map(one => ({ ...one, name: labelOf(one.key), about: `${one.key} ${one.meaning}` })), filter);
  const remove = async () => {
    if (!await offer(`Delete ${name}?`, "They leave every side of this scenario. Undo brings them back.", "Delete")) return;
    await bench.change("delete_fighter", { name });
    bench.closeSheet();
  };
  return h("div", { class: "sheet", role: "group", "aria-label": "Character sheet" },
    h("div", { class: "row" }, link("‹ Back to the fight", bench.closeSheet), h("span", { class: "grow" }),
      bench.outline.has_groups && button("Copy", () => bench.change("copy_fighter", { seat }).then(() => bench.openSheet([seat[0], seat[1], seat[2] + 1], true))),
      own && button("Delete", remove)),
    h("div", {}, field(`name ${seat}`, "Name", name, to => bench.change("name_fighter", { seat, to }), { class: "title", id: "sheet-name" })),
    h("dl", { class: "facts" }, facts.map(([label, text]) => h("div", {}, h("dt", {}, label), h("dd", {}, text)))),
    parts,
    h("details", { hidden: !left.size }, h("summary", {}, `${left.size} more things to set`),
      h("input", { type: "search", "aria-label": "Find a key", placeholder: "Find one", value: filter,
        oninput: ({ target }) => { filter = target.value; bench.draw(); } }),
      h("div", { class: "entries explained" }, rest.map(one => h("div", {}, show(one), h("small", {}, one.meaning))))),
    h("ul", { class: "small" }, remarks.map(text => h("li", {}, capital(text)))));
}

// Each change is made to the list as it is when its turn comes.
function list(bench, seat, { key, list: items, choices, gear, fixed = [] }) {
  const ordered = key === "priorities", label = labelOf(key);
  const change = action => bench.change("edit_fighter", () =>
    ({ seat, key, value: action([...bench.sheet.fields.find(one => one.key === key).list]) }));
  const add = async () => {
    const found = await pick(`${label}: add which?`, choices.filter(([name]) => gear || !items.includes(name)).map(([name, about]) => ({ name, about })));
    if (found) await change(all => ordered ? [found.name, ...all] : [...all, found.name]);
  };
  const move = (item, by) => change(all => moved(all, all.indexOf(item), all.indexOf(item) + by));
  return h("div", { role: "group", "aria-label": label },
    h(ordered ? "ol" : "ul", { class: ordered ? "ordered" : "chips" }, items.map((item, place) => h("li", { title: choices.find(([name]) => name === item)?.[1] }, h("span", {}, item),
      ordered && [icon("↑", `Move ${item} up`, null, { onclick: () => move(item, -1), "aria-disabled": `${!place}` }),
        icon("↓", `Move ${item} down`, null, { onclick: () => move(item, 1), "aria-disabled": `${place === items.length - 1}` })],
      icon("✕", `Remove ${item}`, () => change(all => all.filter((_, at) => at !== all.indexOf(item))), { disabled: fixed.includes(item) })))),
    ordered && h("small", { class: "small" }, "On a turn they take the first of these that is open to them. "),
    choices.length > 0 && link("+ Add", add, { "aria-label": `Add to ${label}` }));
}

// Tables, such as a stat block's attacks, each with its words and numbers. The rest is under Text.
function records(bench, seat, { key, records: written }) {
  const read = typed => /^[+-]?\d+$/.test(typed) ? Number(typed) : typed;
  const change = (place, part, typed) => bench.change("edit_fighter", () => {
    const value = structuredClone(bench.sheet.fields.find(one => one.key === key).records), table = [value].flat()[place];
    table[part] = !typed ? undefined : Array.isArray(table[part]) ? typed.split(/\s*,\s*/).map(read) : read(typed);
    return { seat, key, value };
  });
  const isPlain = value => [value].flat().every(one => ["string", "number"].includes(typeof one));
  return [written].flat().map((one, place) => {
    const { name, ...parts } = key === "attacks" ? { ...one, count: one.count ?? 1 } : one;
    const box = ([part, value]) => h("label", { class: Array.isArray(value) && "long" }, words(part),
      field(`record ${seat} ${key} ${place} ${part}`, `${name ?? labelOf(key)}: ${words(part)}`, [value].flat().join(", "), typed => change(place, part, typed)));
    const others = Object.entries(parts).filter(([, value]) => !isPlain(value));
    return h("div", { class: "card record" }, name && h("b", {}, capital(name)),
      Object.entries(parts).filter(([, value]) => isPlain(value)).map(box),
      h("small", {}, others.map(([part, value]) => value === true ? words(part) : `${words(part)}: ${JSON.stringify(value)}`).join("; ")));
  });
}
