"""Compiled numeric kernels."""
