"""Rows as reviews: the role of each column, and an account of every row."""
