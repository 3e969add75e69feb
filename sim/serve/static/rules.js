// The variants: the rules that are compared.
import { button, capital, h, icon, link, words } from "./dom.js";
import { control, field } from "./fields.js";
import { enter, pick } from "./picker.js";
import { ask } from "./server.js";

const MOST = 8;  // of a variant's changes are shown
const BLOCKS = ["features", "conditions", "actions"];

export const showRules = bench => h("div", { role: "group", "aria-label": "Rules to compare" },
  h("h2", {}, "Rules to compare"),
  h("div", {}, bench.outline.variants.map((one, place) => variant(bench, one, place))),
  button("+ Compare a rule", () => chooseRule(bench, null)));

function variant(bench, { name, extends: parent, rules }, place) {
  const blocks = new Map(rules.filter(({ path }) => BLOCKS.includes(path[0])).map(({ path }) => [path.slice(0, 2).join(), path.slice(0, 2)]));
  const plain = rules.filter(({ path }) => !BLOCKS.includes(path[0]));
  const remove = (label, path) => icon("✕", `Remove ${label}`, () => bench.change("set_rule", { variant: name, path, typed: null }));
  const setting = ({ path, typed }) => {
    const label = capital(words(path.join(" "))), known = bench.outline.rules.find(({ key }) => key === path.join());
    const set = typed => bench.change("set_rule", ({ variants }) => ({ variant: variants[place].name, path, typed: typed || null }));
    return h("div", { class: "key removable" }, h("span", {}, label),
      control(`rule ${place} ${path}`, label, known ?? { choices: [] }, typed, set), remove(label, path),
      known && h("small", {}, capital(known.choices.find(([value]) => value === typed)?.[1] || known.meaning)));
  };
  return h("div", { class: "card", role: "group", "aria-label": `Variant ${place + 1}` },
    h("div", { class: "row wrap" },
      field(`variant ${place}`, `Name of variant ${place + 1}`, name,
        to => bench.change("name_variant", ({ variants }) => ({ variant: variants[place].name, to })), { class: "name" }),
      h("span", { class: "small" }, !place ? "the baseline" : parent && parent !== bench.outline.variants[0].name && `with “${parent}”`),
      link("+ Rule", () => chooseRule(bench, name), { "aria-label": `Add a rule to ${name}` }),
      place > 0 && icon("✕", `Remove variant ${name}`, () => bench.change("name_variant", { variant: name, to: null }))),
    [...blocks.values()].map(path => h("div", { class: "key removable" }, h("span", {}, capital(path[1])),
      h("span", { class: "small" }, `${path[0].slice(0, -1)}: see Rulebook`), remove(path[1], path))),
    plain.slice(0, MOST).map(setting),
    plain.length > MOST && h("p", { class: "small" }, `${plain.length - MOST} more changes are under Text.`));
}

// Into that variant, or with null as a new one.
export async function chooseRule(bench, variant, onlyGallery = false) {
  const gallery = (await ask("rules", bench.scenario())).map(one => ({ ...one, kind: "gallery" }));
  const baseline = bench.outline.variants[0]?.rules ?? [];
  const keys = bench.outline.rules.flatMap(({ key, choices, meaning, source, typed }) => {
    const usual = baseline.find(({ path }) => path.join() === key)?.typed ?? typed;
    const about = text => `${capital(text || meaning)}${source ? ` (${source})` : ""}`;
    const name = value => ({ true: words(key), false: `no ${words(key)}` })[value] ?? `${words(key)}: ${value}`;
    return !choices.length ? [{ key, meaning, name: `${words(key)}…`, about: about(), usual }]
      : choices.filter(([value]) => value !== usual).map(([typed, text]) => ({ key, meaning, typed, about: about(text), name: name(typed) }));
  });
  const rule = await pick(variant ? `Which rule joins “${variant}”?` : "Which rule do you want to try?", [...onlyGallery ? [] : keys, ...gallery]);
  if (rule?.example) return bench.change("add_rule", { example: rule.example, rule: rule.variant, variant });
  const typed = rule && (rule.typed ?? await enter(capital(words(rule.key)), `${rule.about}. It is usually ${rule.usual || "none"}.`));
  if (!typed) return;
  // A rule that does nothing without another brings that one along.
  const set = [...baseline, ...bench.outline.variants.find(({ name }) => name === variant)?.rules ?? []].map(({ path }) => path.join());
  const needed = text => [text.match(/(?:needs|Set) (\w+) = ("[^"]*"|\w+)/)?.slice(1)].find(found => !set.includes(found?.[0]));
  const change = needs => bench.change("set_rule", { variant, path: [rule.key], typed, needs });
  await change(needed(rule.meaning)).catch(fault => {
    const needs = needed(fault.problems?.[0].message ?? "");
    return needs ? change(needs) : Promise.reject(fault);
  });
}
