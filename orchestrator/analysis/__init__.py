"""Queries that give typed rows, and the figures that follow from them. `reporting` puts them into words."""
