"""Escaped HTML, widgets, and text for a paper."""
