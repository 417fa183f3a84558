"""Markdown memory beside the sessions that were given it."""
