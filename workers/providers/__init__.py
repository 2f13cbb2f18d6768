"""One call to a provider, and what its answer means. `client` is the way in."""
