"""A study as a folder that is fit to publish."""
