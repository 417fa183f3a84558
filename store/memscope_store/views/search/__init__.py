"""Find and rank facts and turns, by words and by meaning."""
