"""Kin terms, and a solver that finds what stated facts imply."""
