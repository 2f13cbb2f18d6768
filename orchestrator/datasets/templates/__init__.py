"""Template files: stories with placeholders, which are filled to make samples."""
