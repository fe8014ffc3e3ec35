"""Any file as rows of named cells."""
