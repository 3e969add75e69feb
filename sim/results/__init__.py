"""What a user holds: the tables of a run, saved and loaded."""
