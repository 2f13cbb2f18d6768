"""The code inside a box. It is copied there as the package `runner`: standard library and relative imports only."""
