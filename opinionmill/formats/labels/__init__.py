"""The formats of labelled text."""
