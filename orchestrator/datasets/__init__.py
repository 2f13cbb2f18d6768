"""Finds the source that a sweep names, and opens it as data sets."""
