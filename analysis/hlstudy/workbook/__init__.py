"""Running the notebooks, keeping their outputs fresh, and the report."""
