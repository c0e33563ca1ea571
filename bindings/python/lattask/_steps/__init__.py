"""Turning Python functions into kinds of step."""
