"""Files to tables: one export format per module."""
