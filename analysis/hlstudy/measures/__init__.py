"""Study in, tidy DataFrame out."""
