"""A stat block's actions as the keys `attacks`, `area` and `effects`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from sim.input.spelling import plain
from sim.systems.games.character import NUMBER_WORDS
from sim.systems.games.fifth.wording.attack_line import EXAMPLE, Attack, read_attack
from sim.systems.games.fifth.wording.entries import Entry, entries
from sim.systems.games.fifth.wording.multiattack import Multiattack
from sim.systems.games.fifth.wording.outcomes import read_outcomes, takes_out
from sim.systems.games.fifth.wording.phrases import SAVE, Table, mean_of, number, whom, worded
from sim.systems.games.fifth.wording.routines import SPELL, Choice
from sim.systems.games.fifth.wording.spells import is_casting, read_casting, spell_names
from sim.systems.games.fifth.wording.unread import Unread, decides

MOST_LETTERS = 10_000
_OTHER_SECTION = re.compile(r"(?im)^[ #*_>]*((?:bonus |legendary |lair |re)actions)[ *_\r]*$")
_SHORT = re.compile(
    rf"[ ,;]*(?:and |(?P<other>or ))?(?:(?P<count>[0-9]{{1,3}}|{'|'.join(NUMBER_WORDS)}) (?:x )?)?"
    r"(?P<name>(?:\+[0-9] )?[^\W\d][\w' -]{0,40}?) (?P<bonus>[+-][0-9]{1,3})(?: to hit)?"
    r"(?: (?P<how>melee|ranged|reach))? ?\((?P<hit>[^()]*)\)\.?"
)
_MAKES = re.compile(
    r"[^.]*?\bmakes (?:one|an?) ([\w' -]+?) attack (against [^.]*)\. (?=if the att)"
)
_MOVES = re.compile(
    r"(can )?(moves?|flies|fly|swims?|teleports?) up to [^,.]*?(,? and|,? then|\. [\w ]+ then) "
    r"(it )?|,? (and|then) (it )?(can )?(then )?(moves?|flies|fly) [^,.]*"
)
_ONCE_A_ROUND = re.compile(r"(?:^|(?<=\.))[^.]*can't take this action again until[^.]*\.?")
_OR_GRAPPLE = re.compile(
    r"instead of dealing damage, the [\w -]+ can grapple the target \(escape dc ([0-9]{1,2})\)\.?"
)
_GRAPPLE = "grapple"
_AS_AREA = {"name", "save", "dc", "damage", "half", "targets", "recharge", "uses", "with_area"}


class Actions:
    """All that one creature can do. Raises ValueError."""

    def __init__(self, unread: Unread) -> None:
        self.unread = unread
        self.attacks: dict[str, Attack] = {}
        self.specials: dict[str, Table] = {}  # each an effect
        self.effects: list[Table] = []
        self.casting: Table = {}
        self.area: Table = {}
        self.near, self.far = Counter[str](), Counter[str]()
        self._notes: dict[str, Unread] = {}  # said only of an action that is used
        self._choices: dict[str, Choice] = {}
        self._grapples_with = ""  # an attack that may grapple in place of its damage

    @property
    def damage(self) -> float:
        """Of a turn in which everything hits."""
        return sum(self.attacks[name].mean for name in self.near.elements())

    def read(self, text: str, traits: Iterable[Entry] = ()) -> None:
        """Actions as they are printed, or a routine in short."""
        if len(text) > MOST_LETTERS:
            raise ValueError(
                f"is past the limit of {MOST_LETTERS:,} letters. Give only the actions."
            )
        text, *sections = _OTHER_SECTION.split(text)
        for title, section in zip(sections[::2], sections[1::2], strict=True):
            self.unread.add(plain(title), worded(section))
        if self._read_short(plain(text)):
            return
        self._choices = {entry.name: Choice(0) for entry in traits if entry.name}
        routine = ""
        for entry in entries(text):
            if re.fullmatch("multi-?attacks?", entry.name):
                routine += f" alternatively, {entry.text}" if routine else entry.text or "."
            else:
                self._add(entry._replace(name=entry.name or "attack"))
        self._choose(routine, " ".join(entry.text for entry in traits))

    def option(self, entry: Entry, when: str) -> list[Table]:
        """A legendary or a bonus action, as an effect for each thing that it may do."""
        name, (text, limited) = entry.name, _ONCE_A_ROUND.subn("", entry.text)
        head = {"name": name, "when": when} | ({"recharge": 1} if limited else {}) | entry.limit
        if is_casting(entry) and read_casting(entry, self.casting, self.unread):
            return []
        if found := re.search(
            r"casts (?:one|an?) (?:at-will )?(cantrip|spell)|to cast ([^.]*)", text
        ):
            spell = f"a {found[1]}" if found[1] else spell_names(found[2])[0]
            return [head | {"casts": re.sub(" on itself.*", "", spell)}]
        if re.fullmatch(r"[\w -]*uses (its )?spellcasting\.?", text):
            return [head | {"casts": "a spell"}]
        if attack := read_attack(name, text, self.unread):
            self.attacks.setdefault(name, attack)
            return [head | {"attack": name} | attack.needs]
        if not SAVE.search(text) and (uses := self._uses(_MOVES.sub("", text))):
            holds = any(use.get("attack") == self._grapples_with for use in uses)
            grapple = head | {"name": _GRAPPLE, "attack": _GRAPPLE}
            return [grapple] * holds + [use | head for use in uses]
        if found_effects := read_outcomes(name, text, self.unread):
            return [head | effect for effect in found_effects]
        self.unread.add(name, text)
        if when == "legendary" and re.search(r"\b(makes|uses) .*attack", text):
            self.unread.lacks.append(name)
        return []

    def keys(self) -> Table:
        used = {*self.near, *self.far, self.area.get("name")}
        used |= {one.get(key) for one in self.effects for key in ("attack", "follow_up")}
        listed, riders = [], []
        for name in dict.fromkeys([*self.near, *self.attacks]):
            attack, notes = self.attacks[name], self._notes.get(name, Unread())
            keys = attack.keys | ({"count": self.near[name]} if self.near[name] != 1 else {})
            keys |= {"from_behind": self.far[name]} if self.far[name] else {}
            listed.append(self.area if self.area.get("name") == name else keys)
            if name in used:
                riders += [{"name": name, "when": "hit", "attack": name} | r for r in attack.riders]
                self.unread.join(notes)
            else:
                self.unread.add(f"{name} (unused)")
                self.unread.gaps += [gap for gap in notes.gaps if decides(gap, self.damage)]
        area = {} if "bonus" in self.area else self.area  # only `attacks` takes a printed bonus
        more = {"area": area, "effects": riders + self.effects, "casting": self.casting}
        return {"attacks": listed} | {name: value for name, value in more.items() if value}

    def _add(self, entry: Entry) -> None:
        name, text, limit, proviso = entry
        if proviso:
            self.unread.add(f"the limit on its {name}")
        self._choices[name] = Choice(0)
        text, *escape = _OR_GRAPPLE.split(text, 1) if _GRAPPLE not in self.attacks else [text]
        if attack := read_attack(
            name, text + "".join(escape[1:]), self._notes.setdefault(name, Unread())
        ):
            if name in self.attacks:
                raise ValueError(f'has two actions called "{name}". Rename one.')
            self.attacks[name] = attack
            if limit or attack.needs:
                self.specials[name] = {"name": name, "attack": name} | limit | attack.needs
            else:
                self._choices[name] = _choice(attack)
            if escape:
                keys = {"name": _GRAPPLE, "bonus": attack.keys["bonus"], "damage": "0"}
                hold = {"conditions": "grappled", "escape": int(escape[0])}
                self.attacks[_GRAPPLE] = attack._replace(keys=keys, riders=[hold])
                self._choices[_GRAPPLE], self._grapples_with = Choice(0), name
        elif is_casting(entry):
            self.unread.lacks += ["spells"] * (not read_casting(entry, self.casting, self.unread))
        else:
            head: Table = {"name": name} | limit
            if (made := _MAKES.match(text)) and made[1] in self.attacks:  # as a swallow does
                found = read_outcomes(name, text[made.end() :], self.unread, "bludgeoning")
                head |= {"attack": made[1]} | whom(made[2])
            else:
                found = read_outcomes(name, text, self.unread) if SAVE.search(text) else []
            if found:
                self.specials[name] = head | found[-1]
            else:
                self.unread.add(name, text, 1)

    def _choose(self, routine: str, traits: str) -> None:
        choices, multiattack = self._choices, Multiattack(self._choices, self.unread)
        if heads := re.search(r"has (\w+) heads", traits):
            routine = re.sub(r"as many (.*?) as it has heads", rf"{heads[1]} \1", routine)
        if routine:
            multiattack.read(routine)
        chosen, far = multiattack.best(from_behind=False), multiattack.best(from_behind=True)
        for made, kept in ((chosen, self.near), (far, self.far)):
            kept.update(name for name in made.elements() if choices.get(name, Choice(0)).worth)
        for name, times in (chosen - self.near).items():
            if special := self.specials.pop(name, None):
                more = {"times": times} if times > 1 else {}
                self.effects.append({"name": name, "when": "multiattack"} | special | more)
                self.specials[name] = special | {"when": "multiattack"}
            elif name == SPELL:
                self.effects.append({"name": name, "when": "multiattack", "casts": "a spell"})
        for part in (way[0] for way in multiattack.ways if len(way) == 1):
            if part.number > 1 and part.names[0] in self.specials:  # "or it uses Howl twice"
                self.specials[part.names[0]]["times"] = part.number
        # "Only one of which can be a bite", where the bite needs a hold that another attack gets.
        for name in multiattack.most:
            if {"attack", "needs"} <= self.specials.get(name, {}).keys():
                self.specials[name]["when"] = "routine"
                self.effects += [self.specials[name]]
                if self._grapples_with in self.near:
                    self.effects += [{"name": _GRAPPLE, "attack": _GRAPPLE, "when": "routine"}]
        self._after_hits(multiattack.conditional)
        self._choose_area()
        for name, attack in self.attacks.items():
            for rider in filter(takes_out, attack.riders if choices[name].worth else ()):
                limits = {key: rider[key] for key in ("needs", "largest") if key in rider}
                self.effects += [{"name": name, "attack": name} | limits] * (not self.near[name])

    def _choose_area(self) -> None:
        def worth(one: Table) -> float:
            if "attack" in one:
                return (
                    self.attacks[one["attack"]].mean if one.keys() <= {"attack", *_AS_AREA} else 0
                )
            simple = one.keys() - {"magical"} <= _AS_AREA and len(one.get("damage", ())) == 1
            return mean_of(one["damage"]) * one.get("targets", 1) if simple else 0

        ready = [one for one in self.specials.values() if "when" not in one]
        if (best := max(ready, key=worth, default=None)) and worth(best):
            ready.remove(best)
            self.area = {key: best[key] for key in ("targets", "recharge", "uses") if key in best}
            if "attack" in best:
                self.area = self.attacks[best["attack"]].keys | self.area
            else:
                dice, kind = best["damage"][0].split()
                own = {"name": best["name"], "damage": dice, "type": kind, "save": best["save"]}
                own |= {"save_dc": best["dc"]} | ({} if "half" in best else {"half": False})
                self.area = own | self.area
        self.effects += ready

    def _after_hits(self, text: str) -> None:
        """As in "If both attacks hit, the target is grappled"."""
        if not text:
            return
        name, (trigger, _, rest) = "multiattack", text.partition(", ")
        head: Table = {"name": name, "when": "second hit"}
        if re.fullmatch(r"if (that|the|this) attack hits", trigger) and len(self.near) == 1:
            head |= {"when": "hit", "attack": next(iter(self.near))}
        elif not re.search(r"\b(both|two)\b", trigger):
            rest = ""
        head |= whom(trigger)
        then = re.search(r"(?:,? and )?\bit (?:can |then |also )*(?:makes?|uses?) [^.]*", rest)
        uses = (
            self._uses(re.sub(r"^,? and | (against|on) .*| as a bonus.*", "", then[0]))
            if then
            else []
        )
        found = read_outcomes(
            name, rest.replace(then[0], "") if then else rest, self.unread, "necrotic"
        )
        if uses and uses[0].keys() <= {"attack"}:
            found.append({"follow_up": uses[0]["attack"]})
        elif then:
            self.unread.add("what follows its Multiattack's hits")
        if not rest or (then and not uses and "attack" in then[0]):
            self.unread.add("what follows its Multiattack's hits", text)
            self.unread.lacks += ["Multiattack's further attacks"] * bool(
                re.search("makes? ", text)
            )
        self.effects += [head | effect for effect in found]

    def _uses(self, text: str) -> list[Table]:
        """What "makes one tail attack or uses its Fling" offers, if it says only that."""
        reader = Multiattack(self._choices, Unread())
        with suppress(ValueError):
            reader.read(text)
            if (
                reader.conditional
                or reader.unread.gaps
                or any(len(way) != 1 for way in reader.ways)
            ):
                return []
            uses = []
            for ((times, names, _),) in reader.ways:
                best = max(names, key=lambda name: self._choices.get(name, Choice(0)).worth)
                for name in dict.fromkeys([best, *(n for n in names if n in self.specials)]):
                    use = self.specials.get(name) or (
                        {"attack": name} if name in self.attacks else {}
                    )
                    uses += [use | ({"times": times} if times > 1 else {})] * bool(use)
            return uses
        return []

    def _read_short(self, line: str) -> bool:
        """A routine like "2 claws +7 (2d6+4 slashing) and bite +7 (2d10+4 piercing)"."""
        found, at = [], 0
        while one := _SHORT.match(line, at):
            found.append(one)
            at = one.end()
        if not found or at < len(line):
            return False
        chosen = True
        for one in found:
            name, count, chosen = (
                one["name"],
                number(one["count"] or "1"),
                chosen and not one["other"],
            )
            aim = {"ranged": "range 30", "reach": "reach 10"}.get(one["how"], "")
            attack = read_attack(
                name, f"{one['bonus']} to hit, {aim}. hit: {one['hit']}", self.unread
            )
            if not attack or not attack.mean:
                raise ValueError(f'"{name}" has no damage in its brackets. {EXAMPLE}')
            while self.attacks.setdefault(name, attack).keys != attack.keys:
                name += " again"
                attack = attack._replace(keys=attack.keys | {"name": name})
            self.near += {name: count * chosen}
            self.far += {name: count * bool(aim)}
            self._choices[name] = _choice(attack)
        return True


def _choice(attack: Attack) -> Choice:
    return Choice(attack.worth, attack.melee, attack.ranged, "reach" in attack.keys)
