"""Writing records as JSON Lines, tables or coloured text."""
