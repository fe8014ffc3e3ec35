"""Reviews and their labels, kept on disk in chunks, so that a report of any size fits in memory."""
