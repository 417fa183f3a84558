"""Programs that do the least that their job allows."""
