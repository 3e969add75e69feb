"""Each file here is a part of the benchmark. It defines `rows(bench: Bench) -> Iterator[Row]`."""
