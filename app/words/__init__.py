"""Results in plain sentences and tables of text, for pages, commands and the report alike."""
