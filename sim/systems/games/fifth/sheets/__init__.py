"""Reading 5e stat blocks, pasted or as the rows of a sheet."""
