"""Each document's text, sentences and attributes."""
