"""What a reply means: its answer, its outcome, and how closely it keeps to the format."""
