"""The shipped games: each a rulebook, its catalogue, and the Python that reads its fighters."""
