"""From token vectors to spans, pairs and triplets."""
