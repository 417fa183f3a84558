"""Take one turn: find its claims, have the rules decide each, and log the decisions."""
