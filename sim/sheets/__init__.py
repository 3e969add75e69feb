"""Reading designers' spreadsheets: a file into a grid, a grid into rows, a row into keys."""
