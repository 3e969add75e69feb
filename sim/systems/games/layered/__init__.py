"""Dedrel's layered armor: three slots, typed damage reduction, and Evasion against Block."""
