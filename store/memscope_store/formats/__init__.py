"""One reader for each format that memscope takes in."""
