"""Which judgements count, and on what criterion and scale."""
