"""Tables of times and values."""
