"""Files that no annotation tool wrote: our own tables, rating sheets and documents."""
