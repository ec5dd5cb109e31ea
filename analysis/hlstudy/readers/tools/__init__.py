"""Each tool's own format. The machinery that they share is one level up."""
