"""Running cells: seeds, chunks, workers and results."""
