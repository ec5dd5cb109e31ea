"""Who is who, who is left out, and what may be published."""
