"""Sentences in, scores out: one method per module."""
