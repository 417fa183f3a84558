"""What each agent loads.

`table` has the facts, and `settings` bends them to one project on one machine. `planning` works out what one agent does
with each file, `limits` where it cuts one, and `reach` what follows for all the agents in use.
"""
