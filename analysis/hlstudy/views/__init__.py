"""Escaped HTML, widgets, and findings as sentences."""
