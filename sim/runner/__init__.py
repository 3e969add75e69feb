"""Running cells: seeds, chunks and workers, down to tallies."""
