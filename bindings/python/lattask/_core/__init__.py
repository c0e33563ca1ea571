"""Calling the C library, and owning its objects."""
