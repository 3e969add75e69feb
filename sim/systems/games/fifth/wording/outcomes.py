"""Reading what a hit or a saving throw does, sentence by sentence, into effects."""

from __future__ import annotations

import re

from sim.systems.games.fifth.effects import CREATURE_TYPES, PRINTED_CONDITIONS, SIZES, TAKE_OUT
from sim.systems.games.fifth.wording.phrases import (
    AMOUNT,
    FIGURE,
    SAVE,
    Table,
    caught,
    dice_of,
    sentences,
    whom,
)
from sim.systems.games.fifth.wording.unread import Unread

_CONDITIONS = {
    **{name: rf"\b{name}\b" for name in PRINTED_CONDITIONS if name != "exhaustion"},
    "grappled": r"\bgrappled\b|(?<!can )\bgrapples the target",
    "unconscious": r"\bunconscious\b|falls? asleep",
    "swallowed": r"\b(?:swallowed|engulfed)\b",
    "slowed": r"can't make more than one attack|\bslow spell|\bslowed\b",
    "weakened": r"disadvantage on strength-based (attack|d20)",
    "unhealing": r"can't regain hit points(?! (except|unless))",
    "dying": r"\bdrops? to 0 hit points",
    "dead": r"^ ?(or|it|the target) dies?$",
}
_CONDITION = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _CONDITIONS.items()))
_NOT_GIVEN = re.compile(
    r"\([^()]*\)|\b(while|until|if|unless|against being|isn't|no longer|immune to|can't be)\b"
    r"((?! and (is|takes|becomes)\b)[^,])*|\b(an?|the|each|this) \w+ed (target|creature|condition)"
)
# Bookkeeping that the shape of an effect already implies.
_IDLE = re.compile(
    r"each of which can grapple|can (have|grapple) (only|up to|one)|reduction lasts|\bstable\b"
    r"|dies if .* maximum to 0|^if the [\w -]+ dies, |around corners|^the \w+ can then (fly|move)"
    r"|^(on a success\w*( save)?, )?the effect ends( on \w+( \w+)?)?$|^if the target is a flammable"
)
_SUCCESS = re.compile(
    r"on a success|if (the|its?|a \w+'s) sav\w+( throw)? (is success|succeeds)|if (it|the \w+) succ"
    r"|(an?|any|those)( \w+)? (that|who) succeeds?|a successful sav"
)
_HALF = re.compile(r"\bhalf\b(?! (of )?(its|their) (speed|hit|move))|halves|damage is halved")
_GUARD = re.compile(r"(?:^|\band )(?:if|when|whenever|each time|after|once) ([^,]*)(?:,|$)")
_PLAIN_GUARD = re.compile(
    r"\bcan (see|hear).*|(isn't|is not) already.*|doesn't (already )?have.*|other than.*"
    r"|grappled by.*|has [0-9]+ hit points or fewer|the \w+ enters a creature's space"
    r"|(the [\w -]+ )?moved .* straight toward.*"
    r"|\b(the|an?|that|this|it|is|or|and|target|creature|smaller|attack|hits|flammable object"
    rf"|living|non|isn't|not|{'|'.join((*SIZES, *CREATURE_TYPES))})\b|\W"
)
_ABOUT_THE_TARGET = re.compile(
    r"((and|in addition|on a fail\w+( save| saving throw)?|(if|until|while|at the) [^,]*),? ){0,3}"
    r"(((the|an?|each|that) (\w+ )?)?(target|creature|victim)s?\b(?!.{0,9} (that|within|can) )"
    r"|it\b|they|[0-9]+ \(|these effects|the (?!target)[\w -]+ (regains|attaches|enters))"
)
_NOT_AT_ONCE = re.compile(
    r" (for e|every|per |each |if (?!it fails|the save fails)|when|while|against|to an? |instead"
    r"|on a succ|(at )?the (start|end) of \w+ next)"
)
_LOSS = re.compile(rf"\bloses? {FIGURE} hit points")
_EACH_TURN = r"at the (?:start|end|beginning) of (?:each|its turns)"
_UNTIL = re.compile(r"until (?:the )?(start|end|begin)\w* of (.{1,40}?) (?:next )?turn\b(?!, at )")
_MORE = re.compile(
    r"advantage|can't(?! (regain|make more|\w+ (another|a different)|use (its|the same)|breathe))"
    r"|speed|curse|disease|push|pull|flung|thrown|penalty|exhaust|suffocat|control|possess|random"
    r"|\bd[0-9]|score|vulnerab|must (use|spend|move)|automatically"
)
# A clause without any of these says something more than was read.
_READ = re.compile(
    rf"{_CONDITION.pattern}|damage|hit point|fail|succe|can't|turn|ignites|addition|minute|breathe"
    r"|repeats|to stone|grapple ends|has total cover|effects outside|this magic|or takes"
)
_NAMED = {
    "grappl": "grapple", "disease": "disease", "curse": "curse", "push": "push", "pull": "pull",
    "regurgitate": "being cut open", "score is reduced": "drain of a score",
    "attach": "latching on", "penalty to the ac": "corrosion",
}  # fmt: skip


def read_outcomes(name: str, text: str, unread: Unread, hit: str = "") -> list[Table]:
    """The effect that needs no save and the one that does, where there is each.

    `hit` is the type of damage of the attack whose hit this text follows, if it follows one.
    """
    reading = _Reading(hit)
    parts = sentences(text)
    first = next((at for at, part in enumerate(parts) if SAVE.search(part)), None)
    if not hit:  # what comes before an action's save describes it
        first = first or 0
        opening = ". ".join([*parts[:first], SAVE.split(parts[first])[0]] if parts else [])
        if re.search(r"action only (if|while|when)", text) or not reading.open(
            opening, parts[:first]
        ):
            return []
        parts = parts[first:]
    lost = False  # after a save that is not read, nor is what follows from it
    for part in parts:
        saves = bool(SAVE.search(part))
        if lost and _SUCCESS.match(part):
            reading.note_half(part)
        if lost or (reading.saved and saves) or not reading.take(part):
            reading.rest.append(part)
            lost |= saves
    effects = [one for one in (reading.sure, reading.saved) if _does_something(one)]
    if (effects or hit) and (rest := ". ".join(reading.rest)):
        known = [word for stem, word in _NAMED.items() if stem in rest]
        given = {word for one in effects for word in _given(one)}
        label = " and ".join(word for word in known if f"{word}d" not in given) or "other effects"
        unread.add(f"{name}'s {label}", "" if given & TAKE_OUT else rest)
    return effects


def takes_out(effect: Table) -> bool:
    return bool(_given(effect) & TAKE_OUT)


def _given(effect: Table) -> set[str]:
    lists = (effect.get(key, "") for key in ("conditions", "badly", "worsens"))
    return {word for words in lists for word in words.split(", ") if word}


def _does_something(effect: Table) -> bool:
    return bool(effect.keys() & {"damage", "conditions", "ongoing", "drains", "feeds", "badly"})


class _Reading:
    def __init__(self, hit: str) -> None:
        self.hit, self.rest = hit, list[str]()
        self.sure: Table = {}
        self.saved: Table = {}
        self.latest, self.staged = self.sure, False

    def open(self, opening: str, before: list[str]) -> bool:
        """Whom an action is for. False if it waits for something that no key can say."""
        if re.search(
            r"^while|underwater|\b(drinks|dead|corpse|sleeping|cursed|marked|attached)\b", opening
        ):
            return False
        if not all(_is_plain(guard) for part in before for guard in _GUARD.findall(part)[:1]):
            return False
        self.rest += [part for part in before if AMOUNT.search(part)]
        aim = [part for part in sentences(opening) if not re.search(r"\bis \w+ed\b", part)]
        self.sure |= whom(". ".join(aim)) if before or SAVE.search(opening) is None else {}
        self.sure |= {"targets": count} if (count := caught(opening)) > 1 else {}
        self.sure |= {"magical": True} if "magic" in opening else {}
        return True

    def take(self, text: str) -> bool:
        """False if the sentence says something that was not read."""
        effect, save = self.latest, SAVE.search(text)
        if _IDLE.search(text) and not save and not (AMOUNT.search(text) and "stable" not in text):
            return True
        if re.search(r"immune to .* for (the next )?(24 hours|1 (hour|day))", text) and not save:
            effect["once"] = True
            return True
        if _SUCCESS.match(text) and not save:
            self.note_half(text)
            return not AMOUNT.search(text)
        if re.search(r"fails? .{0,20}by 5 or more|result is 5 or lower", text) and not save:
            self._ending(text)
            given = re.split("or (?:more|lower)", text)[1]
            return _add(effect, "badly", _conditions(given)) and not AMOUNT.search(given)
        if self.staged and re.match(r"on a (second )?fail|if it fails", text):
            self.staged = False
            return _add(effect, "worsens", _conditions(text))
        if not save and self._ending(text) and not re.match(r"on a fail|and ", text):
            return True
        guards = _GUARD.findall(text[: save.start()] if save else text)
        if not all(map(_is_plain, guards)) or not (save or _ABOUT_THE_TARGET.match(text)):
            return False
        if save:
            return self._save(text, save, guards)
        if self.hit and self.saved and re.match(r"(if .*, |the target )(it )?is grappled", text):
            effect = self.latest = self.sure
        if done := self._apply(_GUARD.sub("", text), effect):
            effect |= _guarded(guards) if self.hit else {}
        return done

    def _save(self, text: str, save: re.Match[str], guards: list[str]) -> bool:
        before, after = text[: save.start()], text[save.end() :]
        if re.match(r" (at the|each|every)", after):
            return False
        if self.hit:
            self._apply(_GUARD.sub("", before), self.sure)
            self.saved = _guarded(guards)
        else:
            self.saved, self.sure = self.sure, {}
        effect = self.latest = self.saved
        effect |= {"save": save["save"], "dc": int(save["dc"])}
        effect |= {"magical": True} if re.search(r"this magic|magically", after) else {}
        if not self._apply(after, effect) and re.search(r"\bor\b|, ", after):
            self.rest.append(after)
        self._ending(after)
        return True

    def note_half(self, text: str) -> None:
        if "damage" in self.saved and _HALF.search(text):
            self.saved["half"] = True

    def _ending(self, text: str) -> bool:
        """How a lasting effect may be ended early. True if the sentence is about that."""
        effect = self.latest
        hurt = re.search(r"takes (any )?damage|\bharm", text)
        if re.search(r"(repeats?|repeating|attempt) (the|this|its) sav", text) and self.saved:
            if re.search(r"24 hours|each day|long rest", text):
                return False
            if re.search(r"\bturns?\b", text):
                self.saved["repeats"], self.staged = True, "next turn" in text
            if worse := re.search(r"becoming (\w+) on a fail", text):
                _add(self.saved, "worsens", _conditions(worse[1]))
            self.saved |= {"if_hurt": "saves"} if hurt else {}
            return True
        if hurt and re.search(r"\b(ends|wakes|awakens|until)\b", text) and _does_something(effect):
            effect["if_hurt"] = "ends"
            return True
        check = re.search(r"dc ([0-9]{1,2}) \w+ (?:\([\w ]+\) )?(?:or [\w ()]+ )?check", text)
        if check and "action" in text and _does_something(effect):
            effect.setdefault("escape", int(check[1]))
            return True
        return False

    def _apply(self, text: str, effect: Table) -> bool:
        """False if it says nothing that an effect can."""
        before, whole = dict(effect), text
        text = re.split(r"[;,]? (?:and |or |but )?on a success\w*(?: save)?, (?!or takes)", text)[0]
        amounts = [*AMOUNT.finditer(text)]
        each_turn = re.search(_EACH_TURN, text)
        for amount in amounts or ([*_LOSS.finditer(text)] if each_turn and self.hit else []):
            following = text[amount.end() :]
            if _NOT_AT_ONCE.match(following):
                self.rest.append(f"{amount[0]}{following}")
                effect |= {"half": True} if following.startswith(" on a succ") else {}
                continue
            lasts = re.match(rf"( (plus|and) [^,]*?damage)? {_EACH_TURN}", following) or (
                each_turn and each_turn.start() < amount.start()
            )
            key = "ongoing" if lasts or amount.groupdict().get("ongoing") else "damage"
            rider = f"{dice_of(amount)} {amount.groupdict().get('type') or self.hit}"
            effect[key] = [*effect.get(key, ()), rider][:4]
        if _add(effect, "conditions", _conditions(text)) or "effects last" in text:
            self._duration(text, effect)
        if found := re.search(r"escaped? dc:? ?([0-9]{1,2})", text):
            effect["escape"] = int(found[1])
        elif "ongoing" in effect and re.search(r"(takes|uses) an action to", text):
            effect.setdefault("escape", 1)
        if re.search(r"maximum (is )?(reduced|decreases) by (an|the) amount", text):
            effect["drains"] = True
        if re.search(
            r"regains (a number of )?hit points equal to (that|th\w+ (amount|\w* ?dam))", text
        ):
            effect["feeds"] = True
        if re.search("succe", whole):
            self.note_half(whole)
        done = effect != before or bool(re.search(r"it ignites$|until th\w+ grapple ends", text))
        clauses = re.split(r",? and |, ", _NOT_GIVEN.sub("", text))
        odd = (one for one in clauses if len(one.split()) > 1 and not _READ.search(one))
        if done and (_MORE.search(text) or any(odd)):
            self.rest.append(AMOUNT.sub("", text))
        return done

    @staticmethod
    def _duration(text: str, effect: Table) -> None:
        if found := _UNTIL.search(text):
            own = re.fullmatch(r"its|their|(the |that )?(target|creature)'?s", found[2])
            edge = "ends" if found[1] == "end" else "starts"
            effect.setdefault("until", f"turn {edge}" if own else f"source's turn {edge}")
        elif found := re.search(r"for (?:(?:1|one) minute|([0-9]{1,2}) rounds?)", text):
            effect |= {} if "until" in effect else {"until": "turn ends"}
            effect.setdefault("turns", max(int(found[1] or 10), 1))


def _is_plain(guard: str) -> bool:
    """Whether the keys of an effect can say all that this "if" does."""
    return not _PLAIN_GUARD.sub("", guard)


def _guarded(guards: list[str]) -> Table:
    text = ". ".join(guards)
    return whom(text) | ({"when": "charge"} if "straight toward" in text else {})


def _conditions(text: str) -> list[str]:
    text = _NOT_GIVEN.sub("", text)
    return [str(found.lastgroup) for found in _CONDITION.finditer(text)]


def _add(effect: Table, key: str, conditions: list[str]) -> bool:
    known = effect.get(key, "").split(", ")
    own = effect.get("conditions", "").split(", ") if key != "conditions" else []
    if new := [name for name in conditions if name not in own]:
        effect[key] = ", ".join(filter(None, dict.fromkeys([*known, *new])))
    return bool(new)
