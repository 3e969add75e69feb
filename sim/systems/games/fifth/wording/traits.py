"""A creature's traits and reactions: those that are keys or effects, and the rest by name."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from sim.systems.games.fifth.effects import PRINTED_CONDITIONS
from sim.systems.games.fifth.gear import TYPES
from sim.systems.games.fifth.wording.actions import Actions
from sim.systems.games.fifth.wording.entries import Entry
from sim.systems.games.fifth.wording.outcomes import read_outcomes
from sim.systems.games.fifth.wording.phrases import SAVE, Table, caught, sentences, whom
from sim.systems.games.fifth.wording.spells import is_casting, read_casting

# Senses, ways of moving and breathing, and what the printed damage already includes.
_IDLE = re.compile(
    r"keen |amphibious|(hold|water) breath|telepath|sight$|sense|echolocation|camouflage|awareness"
    r"|false appearance|spider climb|ice walk|web walker|standing leap|running leap|mimicry|^swarm$"
    r"|illumination|^brute$|^heated weapons$|siege monster|beast of burden|rejuvenation|amorphous"
    r"|immutable form|earth glide|tunneler|inscrutable|(undead|construct|ooze|immortal) nature"
)
_TRIGGERS = {
    "death": r"(?:when|if) (?:the [\w -]+?|it) (?:dies|is destroyed|is slain),"
    r"|the [\w -]+ explodes when it dies",
    "aura": r"(?:if |when )?(?:an?|any|each) [\w' -]+? (?:starts|ends|begins) (?:its|their) turns? "
    r"(?:with)?in (?:(?! must | takes | makes | can force )[^,])*,?"
    r"|at the (?:start|end) of each of [\w' -]+ turns,(?= (?:each|any|all) )",
    "struck": r"(?:an?|any|each) creature that (?:touches [\w -]+ or )?hits [\w -]+? with a melee "
    r"(?:weapon )?attack(?: while within 5 feet(?: of (?:it|her|him|the \w+))?)?",
    "charge": r"if [\w -]+ moves at least [0-9]+ feet straight towards? [^,]*? hits (?:\w+ ){1,2}"
    r"with (?:an?|its|her|his) (?P<attack>[\w -]+?)(?: attack)? (?:on|in|during) the same turn,",
}
_TRIGGER = re.compile(
    rf"(?:^|(?<=[.:] ))(?:{'|'.join(f'(?P<{when}>{words})' for when, words in _TRIGGERS.items())})"
)
_PARRY = re.compile(r"adds? \+?([0-9]) to (its|his|her|their) ac against (\w+ melee|that attack)")
_FOLLOW_UP = re.compile(
    r"if the target is (?:knocked )?prone, [\w -]+ can make (?:one|an?|another) "
    r"(?:attack with its ([\w -]+?)|([\w -]+?) attack) (?:against|as) [^.]*"
)


def read_trait(entry: Entry, actions: Actions, keys: Table, known: Collection[str]) -> None:
    """Adds to `keys` and `actions`. `known` are the traits that the key `traits` takes."""
    name, text, unread = entry.name or entry.text[:40], entry.text, actions.unread
    if entry.proviso:
        unread.add(f"the limit on its {name}")
    dice = re.search(r"[0-9]+d[0-9]+", text)
    if name in known:
        keys["traits"].append(name)
    elif "weapon attacks are magical" in text:
        keys["traits"].append("magic weapons")
    elif name == "pack tactics":
        keys["pack_tactics"] = True
    elif name in ("sneak attack", "martial advantage") and dice:
        keys[name.replace(" ", "_")] = dice[0]
    elif name == "legendary resistance" and "uses" in entry.limit:
        keys["legendary_resistance"] = entry.limit["uses"]
    elif found := "melee" in text and _PARRY.search(text):
        keys["parry"] = int(found[1])
    elif name == "regeneration" and (amount := re.search(r"regains ([0-9]{1,4}) hit", text)):
        keys["regeneration"] = int(amount[1])
        _read_regeneration(text, actions, keys)
    elif is_casting(entry) or name == "spells":
        unread.lacks += ["spells"] * (not read_casting(entry, actions.casting, unread))
    elif effects := [*_triggered(entry, actions)]:
        actions.effects += effects
    elif brave := _braved(text):
        keys["save_advantage"] = ", ".join(filter(None, [keys.get("save_advantage"), *brave]))
        if len(sentences(text)) > 1 or re.search(r"spells|magic|poison\b", text):
            unread.add(f"the rest of its {name}")
    elif re.fullmatch(r"the [\w -]+ is invisible\.?", text):
        unread.lacks.append(name)
    elif SAVE.search(text) or not _IDLE.search(name):
        unread.add(name, text)


def _braved(text: str) -> list[str]:
    """The conditions that it always saves against with advantage."""
    said = next((part for part in text.split(".") if " advantage on " in part), "")
    limited = re.search(r"\b(while|if|within)\b(?! it has more than one head)", said)
    if limited or not re.search(r"sav(ing throw|e)s .*(being|knock it) ", said):
        return []
    return [name for name in PRINTED_CONDITIONS if name in said]


def _read_regeneration(text: str, actions: Actions, keys: Table) -> None:
    if stops := [kind for kind in TYPES if re.search(rf"\b{kind}\b", text)]:
        keys["regeneration_stopped_by"] = stops
    if "dies only" in text:
        actions.unread.add("rising from 0 hit points")
    usual = r"(if|provided|while|as long as) (that )?\w+( \w+)? has at least (1|one) hit point"
    limits = (
        r"while|isn't|unless|water|silver\w*|sunlight|darkness|if it (is|starts)|within|weapons?"
    )
    if re.search(rf"\b({limits})\b", re.sub(rf"{usual}|dies only.*", "", text)):
        actions.unread.add("the other limits of its regeneration")


def _triggered(entry: Entry, actions: Actions) -> Iterator[Table]:
    """Each sentence that starts with a trigger begins an effect."""
    if "underwater" in entry.text:
        return
    starts = [*_TRIGGER.finditer(entry.text)]
    for found, end in zip(starts, [*(s.start() for s in starts[1:]), None], strict=False):
        when = next(when for when in _TRIGGERS if found[when])
        head: Table = {"name": entry.name, "when": when} | entry.limit
        text = entry.text[found.end() : end].strip(" .")
        if when == "charge":
            made = [name for name in actions.attacks if found["attack"].rstrip("s") in name]
            if not made:
                continue
            head["attack"] = made[0]
            if then := _FOLLOW_UP.search(text):
                text, named = text.replace(then[0], ""), (then[1] or then[2]).rstrip("s")
                head |= next(({"follow_up": n} for n in actions.attacks if named in n), {})
            kind = actions.attacks[made[0]].keys.get("type", "bludgeoning")
            text = re.sub(r"(extra [0-9]+ \([^()]*\)) damage", rf"\1 {kind} damage", text)
            effects = read_outcomes(entry.name, text, actions.unread, kind)
        else:
            if when == "struck" and ". in addition," in text:  # that is not the striker's lot
                text = text.partition(". in addition,")[0]
                actions.unread.add(f"{entry.name}'s other effects")
            text = re.sub(
                r"^(takes|must|makes)\b|^(each|any|all) [^.]*?(?= takes? )", r"it \1", text
            )
            text = re.sub(
                r" if [\w -]+ isn't incapacitated[^.]*|, unless [^.]*incapacitated", "", text
            )
            effects = read_outcomes(entry.name, text.replace("it each", "it"), actions.unread)
            reach = caught(entry.text[found.start() : end].partition(" must ")[0])
            head |= {"targets": reach} if reach > 1 and when != "struck" else {}
            head |= whom(found[0]) if when == "aura" else {}
        for effect in effects:
            # A follow-up waits for the save that knocks its target down.
            yield {
                k: v for k, v in head.items() if k != "follow_up" or effect is effects[-1]
            } | effect
