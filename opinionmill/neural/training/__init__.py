"""Targets, batch schedules and the optimiser."""
