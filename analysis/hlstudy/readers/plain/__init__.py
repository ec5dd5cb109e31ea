"""Files that no annotation tool wrote: our own tables, rating sheets, mappings and documents."""
