"""Dependency parses, and the rules that read them."""
