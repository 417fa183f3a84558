"""The way in: turns and outside records go through capture and the rules to the log."""
