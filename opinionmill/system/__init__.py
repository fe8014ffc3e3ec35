"""Atomic files, downloads, the compile cache and process pools."""
