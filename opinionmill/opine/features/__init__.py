"""Product features, explicit and implicit."""
