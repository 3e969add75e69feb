"""Rules as formulas: parse a book, check it, and compile it for the engine."""
