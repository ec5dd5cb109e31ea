"""The two annotation tasks and their server."""
