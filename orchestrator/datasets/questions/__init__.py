"""Question files: a row for each problem, with its answer."""
