"""Grouping aspects into topics."""
