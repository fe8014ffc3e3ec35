"""The commands that start, follow, manage and serve runs."""
