"""Opinion phrases, their orientation and their strength."""
