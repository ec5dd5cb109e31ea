"""From a path to bytes, text and rows, whatever the file holds."""
