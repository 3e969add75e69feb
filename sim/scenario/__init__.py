"""Reading and checking a scenario, and expanding it into cells."""
