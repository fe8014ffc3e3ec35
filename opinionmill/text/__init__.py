"""The record's types, tokens with offsets, sentences, language and word tables."""
