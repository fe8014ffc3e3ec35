"""The user's side of a run: submit, follow, status and pull."""
