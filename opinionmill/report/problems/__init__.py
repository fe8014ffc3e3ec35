"""Grouping complaints into problems by their meaning."""
