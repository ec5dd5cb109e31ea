"""Where each mark lies in its text."""
