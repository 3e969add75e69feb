// The set-up form. It holds no state: it shows the text's outline, and asks for changes to the text.
import { $, button, fill, h, select } from "./dom.js";
import { field } from "./fields.js";
import { enter, paste, pick } from "./picker.js";

export const words = key => key.replaceAll("_", " ");
const remove = (what, onclick) => button("✕", onclick, { class: "quiet", "aria-label": `Remove ${what}` });
const YES_NO = { true: "yes", false: "no" };

// `bench` is main.js's: its outline and catalogue, and the ways to change the text.
export function showForm(bench) {
  const { outline } = bench;
  if (!outline) return fill($("form"), h("p", {}, "The form appears once the text below is mended."));
  fill($("form"), h("div", { inert: bench.unreadable, class: bench.unreadable && "small" },
    h("p", { class: "row" },
      field("title", "Your question", outline.title, typed => bench.change("key", { path: ["title"], typed })),
      button(`System: ${outline.system}`, bench.startNew, { title: "Start anew in another system" })),
    h("div", { class: "sides" }, side(bench, "a"), side(bench, "b")),
    outline.matchups > 1 && h("p", { class: "small" }, `This is the first of ${outline.matchups} matchups in the text.`),
    outline.sweep.length > 0 && h("p", { class: "small" }, `The text also tries several values of ${outline.sweep.join(", ")}.`),
    h("h2", {}, "Rules to compare"),
    h("div", {}, outline.variants.map((one, place) => variant(bench, one, place))),
    h("p", {}, button("+ Compare a rule", () => compare(bench)))));
}

function side(bench, name) {
  const { members, together } = bench.outline.sides[name], label = `Side ${name.toUpperCase()}`;
  const parties = bench.catalogue?.has_book ?? true;
  const set = (change, mode) => bench.change("side", ({ sides }) =>
    ({ side: name, members: change(sides[name].members), together: mode ?? (parties && sides[name].together) }));
  const put = (place, member) => set(all => all.flatMap((one, at) => at === place ? member(one) : [one]));
  const choose = async (title, use) => {
    const who = await chooseFighter(bench, title);
    if (who) use(who);
  };
  const add = who => set(all => all.some(([one]) => one === who)
    ? all.map(([one, number]) => [one, number + (one === who && parties && together)]) : [...all, [who, 1]]);
  return h("div", { role: "group", "aria-label": label }, h("h2", {}, label), h("div", { class: "card" },
    members.map(([who, number], place) => {
      const own = bench.outline.fighters.find(one => one.name === who)?.keys ?? [];
      const shown = own.filter(({ path, typed }) => !(path[0] === "extends" && typed === who));
      const keys = shown.map(key => setting(bench, ["fighters", who], key, bench.catalogue?.keys));
      return [
        h("div", { class: "row" },
          parties && together && field(`${name} ${place}`, `How many: ${who}`, number,
            typed => put(place, () => [[who, Math.max(Math.round(typed), 1)]]), { class: "number", type: "number", min: 1 }),
          button(`${who}\u00a0▾`, () => choose(`Who fights in place of ${who}?`, other => put(place, ([, n]) => [[other, n]])),
            { class: "who grow", title: "Choose another fighter" }),
          button("Edit", () => changeFighter(bench, who), { class: "quiet", "aria-label": `Edit ${who}`, title: "Gear, hit points and so on" }),
          members.length > 1 && remove(who, () => put(place, () => []))),
        keys.length > 3 ? h("p", { class: "small sheet" }, shown.map(({ path, typed }) => `${words(path.join(" "))} ${typed}`).join(", ")) : keys,
      ];
    }),
    h("div", { class: "row adding" },
      button("+ Add a fighter", () => choose(`Who joins side ${name.toUpperCase()}?`, add), { class: "quiet" }),
      parties && members.length > 1 && select(`How ${label} fights`,
        [["party", "as a party"], ["each", "each alone"]], together ? "party" : "each",
        ({ target }) => set(all => all.map(([who]) => [who, 1]), target.value === "party")))));
}

async function chooseFighter(bench, title) {
  const { fighters } = await bench.choices();
  const block = { name: "Paste a stat block…" };
  const found = await pick(title, fighters.map(([name, about]) => ({ name, about })), [block]);
  if (found !== block) return found?.name;
  const about = "Copy it from a book or a web page. What is read is written into the scenario, where you can check it.";
  return paste("Paste a stat block", about, bench.addBlock);
}

async function changeFighter(bench, who) {
  const { keys } = await bench.choices();
  const key = await pick(`What changes for ${who}?`, keys.map(one => ({ ...one, name: words(one.key), about: one.meaning })));
  if (!key) return;
  const values = [...key.choices, ...key.gear].map(typed => ({ typed, name: YES_NO[typed] ?? typed, about: "" }));
  const own = bench.outline.fighters.find(one => one.name === who)?.keys.find(({ path }) => path.join() === key.key);
  const typed = values.length ? (await pick(`${who}: ${key.name}`, values))?.typed : await enter(`${who}: ${key.name}`, key.meaning, own?.typed);
  if (typed) bench.change("key", { path: ["fighters", who, key.key], typed });
}

function variant(bench, { name, keys }, place) {
  const parent = keys.find(({ path }) => path.join() === "extends")?.typed;
  const add = async () => {
    const rule = await chooseRule(bench, `Which rule joins “${name}”?`);
    if (rule) bench.change("key", { path: ["variants", name, rule.key], typed: rule.typed });
  };
  const own = keys.filter(({ path }) => path.join() !== "extends");
  // A name that the form gave says what the rule is, and must not go on saying the old one.
  const renamed = (key, typed) => own.length === 1 && name === nameFor(key.path[0], key.typed)
    && bench.change("name", { variant: name, to: nameFor(key.path[0], typed) });
  return h("div", { class: "card", role: "group", "aria-label": `Variant ${name}` },
    h("div", { class: "row" },
      field(`variant ${name}`, `Name of variant ${place + 1}`, name, to => bench.change("name", { variant: name, to }), { class: "name" }),
      h("span", { class: "small" }, !place ? "the baseline" : parent && parent !== bench.outline.variants[0].name && `with “${parent}”`),
      button("+ Rule", add, { class: "quiet", "aria-label": `Add a rule to ${name}` }),
      place > 0 && remove(`variant ${name}`, () => bench.change("name", { variant: name, to: null }))),
    own.slice(0, 8).map(key => setting(bench, ["variants", name], key, bench.catalogue?.rules, renamed)),
    own.length > 8 && h("p", { class: "small" }, `${own.length - 8} more changes are in the text.`));
}

function setting(bench, table, key, known = [], changed = null) {
  const { path, typed } = key, label = words(path.join(" "));
  const about = known.find(one => one.key === path.join());
  const set = async value => {
    await bench.change("key", { path: [...table, ...path], typed: value });
    if (value !== null) changed?.(key, value);
  };
  const onchange = ({ target }) => set(target.value);
  const values = about ? [...about.choices, ...about.gear ?? []] : [];
  return h("div", { class: "row key", title: about?.meaning }, h("span", {}, label),
    values.includes(typed) ? select(label, values.map(one => [one, YES_NO[one] ?? one]), typed, onchange)
      : field([...table, ...path].join(), label, typed, set, { size: 1 }),
    remove(label, () => set(null)));
}

const nameFor = (key, typed) =>
  typed === "true" ? words(key) : typed === "false" ? `no ${words(key)}` : `${words(key)}: ${words(typed)}`;

async function chooseRule(bench, title) {
  const { rules } = await bench.choices();
  const rule = await pick(title, rules.flatMap(({ key, choices, meaning, source, ...rest }) => {
    const about = `${meaning}${source ? ` (${source})` : ""}`;
    const usual = bench.outline.variants[0]?.keys.find(({ path }) => path.join() === key)?.typed ?? rest.default;
    return !choices.length ? [{ key, name: `${words(key)}…`, about, usual }]
      : choices.filter(typed => typed !== usual).map(typed => ({ key, typed, about, name: nameFor(key, typed) }));
  }));
  const typed = rule && (rule.typed ?? await enter(words(rule.key), `${rule.about}. It is usually ${rule.usual || "none"}.`));
  return typed && { key: rule.key, typed };
}

async function compare(bench) {
  const rule = await chooseRule(bench, "Which rule do you want to try?");
  if (rule) bench.change("variant", { variant: nameFor(rule.key, rule.typed), path: [rule.key], typed: rule.typed });
}
