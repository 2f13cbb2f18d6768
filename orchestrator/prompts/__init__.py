"""What a model is asked: the built-in wordings and users' own templates."""
