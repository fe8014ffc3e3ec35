"""Counts, intervals and comparisons by product, time and rating."""
