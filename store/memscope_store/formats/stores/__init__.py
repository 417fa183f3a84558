"""Readers of other programs' memory stores."""
