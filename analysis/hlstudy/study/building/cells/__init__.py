"""Each cell becomes an id, a text, a number or a time."""
