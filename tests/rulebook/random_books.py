"""Small random rulebooks that use every part of a fight."""

from random import Random

STATES = [
    {"start": 0, "least": 0, "most": 3}, {"start": 0, "least": 0, "most": 12},
    {"start": 11, "least": 0, "most": 11}, {"start": 4, "least": -7, "most": 9},
    {"start": 0, "lasts": "turn"}, {"start": 1, "lasts": "bout", "least": 0, "most": 14},
]  # fmt: skip
OUT = [
    "hp <= -2", "hp < 2", "hp <= 0 or x >= 3", "hp <= max_hp / 3", "hp + x <= 0", "x > 12",
    "hp <= 0 and not flag", "hp <= skill - 2", "hp // 2 < 0", "hp == 1 or hp < -1",
]  # fmt: skip


class Writer:
    def __init__(self, seed):
        self.random = Random(seed)

    def pick(self, *options):
        return self.random.choice(options)

    def some(self, chance, **lines):
        return {name: line for name, line in lines.items() if self.random.random() < chance}

    def fact(self, section):
        owner = self.pick("", "target.") if section in ("turn", "attack") else ""
        hp, x, n = f"{owner}hp", f"{owner}x", self.random.randint(1, 4)
        facts = [
            f"{owner}skill", f"{owner}flag", f"min({x}, {n})", f"({x} >= {n})", f"({x} == {n})",
            f"max({x}, 0) // 4", f"({hp} <= {n})", f"({hp} > {owner}max_hp / 2)", f"{x} % 2",
            f"({owner}max_hp - {hp}) // {n + 1}", f"({hp} < {x})", f"({hp} == {n})", f"{hp} % 2",
            f"min({hp}, d3)", f"(d4 < {hp})", f"(d3 >= {x})", f"max({hp} - 3, 0) / 2",
            f"min(round, {n})", "round % 2", f"(round == {n})", "allies", "(enemies > 1)",
        ]  # fmt: skip
        if owner:
            facts += ["(hp > target.hp)", "(x < target.x)"]
        if section == "attack":
            facts += ["number", "mood", "weapon.power", "following"] * 2
        return self.pick(*facts)

    def amount(self, section):
        fact = self.fact(section)
        return self.pick("1", "d2", fact, fact, f"d2 + {fact}", f"2 - {fact}", f"3 * {fact}")

    def test(self, section):
        fact = self.fact(section)
        own = ["hit", "damage > 1", "not hit", "hit and critical"] * (section == "attack")
        return self.pick("d2 == 1", fact, f"not {fact}", f"d3 + {fact} > 2", *own)

    def changes(self, section, owner, chance):
        hp, x, flag = (f"{owner}{name}" for name in ("hp", "x", "flag"))
        amounts = [self.amount(section), *["damage"] * (section == "attack")]
        amount, test = f"({self.pick(*amounts)})", self.test(section)
        step = f"floor({self.pick(*amounts)})"
        return self.some(
            chance,
            hp=self.pick(
                f"{hp} + {amount}", f"{hp} - {amount}", f"{hp} + 2 if {test} else {hp}",
                f"{hp} - 1 if {test} else {hp}", f"3 if {test} else {hp}", f"max({hp} - 1, 1)",
                f"min({hp} + 1, 4)", f"{hp} // 2 if {test} else {hp} + 1", f"{hp} + {amount} - 2",
            ),
            x=self.pick(
                f"{x} + {step}", f"{x} - {step}", f"{x} + (not ({test}))", f"min({x} + {step}, 10)",
                f"0 if {test} else {x} + 1", f"max({x} - 2, 0)", step, f"{x} + max({step}, 0)",
            ),
            flag=self.pick(f"not {flag}", f"{flag} or not ({test})", f"not ({test})"),
        )  # fmt: skip

    def book(self):
        pick, some = self.pick, self.some
        fight = some(0.4, initiative=pick("d2 + skill", "d2", self.amount("fight")))
        fight |= some(0.3, ties="together", each_round=True, out=pick(*OUT), tiebreak="skill")
        fight |= some(0.3, dead=pick("hp <= -2", "x > 1", "hp < -max_hp / 2"))
        turn = {"mood": pick("0", "d2", self.amount("turn"))}
        turn |= some(0.25, attacks=pick("d2", "3", f"min({self.amount('turn')}, 2)"))
        attack = {"damage": pick("d3", "weapon.power", "d2 / 2") + f" + {self.amount('attack')}"}
        attack |= some(0.7, hit=f"d4 + {self.fact('attack')} > 2")
        attack |= some(0.15, miss_damage=self.amount("attack"), critical="d2 == 1")
        attack |= some(0.15, made=f"not {self.fact('attack')}", deflected="d3 == 1")
        attack |= some(0.15, follow_up="routine[-1] if hit and d2 == 1 else none")
        for section, lines in (("turn", turn), ("attack", attack)):
            lines["me"] = self.changes(section, "me.", 0.15)
            lines["target"] = self.changes(section, "target.", 0.25 if lines is attack else 0.08)
        # One state is sure to be changed and read.
        state = pick(*STATES)
        section, lines = pick(("attack", attack), ("attack", attack), ("turn", turn))
        owner = pick("me", "target")
        lines[owner]["x"] = self.changes(section, f"{owner}.", 1)["x"]
        reader = pick("x >= 2", "target.x > 4", "target.x == 1", "x < -2", "x % 3", "d3 < x")
        attack["damage"] += f" + ({reader})"
        if self.random.random() < 0.2:  # it has no bounds, so only these lines may touch it
            state, sign = pick(0, 2), pick("+", "-")
            lines[owner]["x"] = f"{owner}.x {sign} {pick('1', 'd2', '3 * (d2 == 1)')}"
            attack["damage"] = f"d2 + ({pick('x >= 3', 'target.x < -3', 'x == 4', 'target.x > 5')})"
        return {
            "scale": pick(1, 1, 1, 2),
            "keys": {"fighter": {"skill": 0}, "weapon": {"power": 0}},
            "state": {"x": state, "flag": pick(False, {"start": False, "lasts": "bout"})},
            "fight": fight,
            "turn": turn,
            "attack": attack,
            "round_end": {"me": self.changes("round_end", "", 0.15)},
        }

    def fighter(self):
        powers = self.random.sample(range(4), self.pick(1, 1, 2))
        heal = {"amount": self.pick(2, 5), "uses": self.pick(1, 2), "below": self.pick(0.5, 0.75)}
        return {
            "hp": self.random.randint(3, 9),
            "skill": self.pick(0, 1, 1, 2),
            "weapon": [{"power": power} | self.some(0.08, uses=2) for power in powers],
        } | self.some(0.12, heal=heal)

    def matchup(self):
        return self.some(0.2, first=self.pick("a", "b"))
