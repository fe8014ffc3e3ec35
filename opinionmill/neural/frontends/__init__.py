"""Networks that turn tokens into vectors."""
