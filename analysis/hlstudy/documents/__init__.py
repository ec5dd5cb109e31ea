"""Web pages, Markdown, Word files and PDFs as text, with their headings, lists and paragraphs."""
