"""The stated limits. Input past one is refused before any work is done."""

FILE_BYTES = 10_000_000
BESTIARY_BYTES = 50_000_000  # a JSON file
WORKBOOK_BYTES = 60_000_000  # an XLSX file, unpacked
SHEET_ROWS = 20_000
SHEET_COLUMNS = 1_000
CELL_LETTERS = 10_000  # in a column that is read
BLOCK_LINES = 50_000  # in a file of stat blocks
DICE = 100  # in one expression
SIDES = 100
DAMAGE = 1_000  # the highest total of one dice expression
BONUS = 1_000  # any modifier, either way
HIT_POINTS = 100_000
ROUNDS = 10_000
ANCESTORS = 100  # of one fighter or variant, through extends
MEMBERS = 500  # on one side of a group fight, all its waves together
KINDS = 30  # different fighters among them
CELLS = 200_000
DUELS = 10_000_000_000  # per cell

FORMULA_LETTERS = 2_000
NESTING = 100  # brackets and operations inside one another
DEPTH = 250  # likewise, through all the lines and blocks that a line reads
LINES = 5_000  # in a rulebook, with its keys
LIST = 1_000  # items
NUMBER = 10**12  # any value of a formula, either way
REPEATS = 100
BLOW = 100_000  # the damage of one attack
ATTACKS = 100  # in one turn, and as many actions
PRIORITIES = 200  # the actions that one fighter may choose among
TURNS = 10  # of one fighter in a round
STATE_VALUES = 500  # that one state takes, unless it is a number that is only added to
FORMULA_PARTS = 50_000  # of a line and those that it reads, with functions and lists written out
WEIGHINGS = 5_000  # options that `best` weighs for one line
FORMULA_WORK = 1_500_000  # steps in working out the chances of one attack: about two seconds

BRANCHES = 200_000  # ways that the dice can fall, in one rule or in all of a duel's steps
THROWS = 200  # rolls in one call of a rule
SITUATIONS = 50_000  # modes times bands, in one duel
OUTCOMES = 5_000_000  # rows in one duel's tables
RULE_SECONDS = 5  # for one call of a plug-in's rule

EXACT_STATES = 50_000_000
EXACT_WORK = 3e12  # multiplications: about a minute
