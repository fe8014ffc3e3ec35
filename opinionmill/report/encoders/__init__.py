"""Sentence encoders, which give complaints and terms their vectors."""
