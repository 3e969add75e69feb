"""Fifth edition: its rulebook, and the Python that fills in its character sheets."""
