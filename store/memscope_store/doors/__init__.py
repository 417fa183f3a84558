"""Ways in for agents that are not Python programs. Each is thin over Store, and needs an extra."""
