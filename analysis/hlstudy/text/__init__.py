"""Sentence splitting, tokens, and anchoring of spans and quotes."""
