"""Shipped tables about words: the opinion lexicon, parts of speech and WordNet."""
