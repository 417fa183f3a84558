"""Repairs: what a person may change in a memory. Each is logged as an input, followed by its decisions."""
