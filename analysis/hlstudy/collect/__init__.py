"""The annotation tasks and their server."""
