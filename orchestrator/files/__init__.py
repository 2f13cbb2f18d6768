"""File formats, read safely and with the line of each value, so that an error can name it."""
