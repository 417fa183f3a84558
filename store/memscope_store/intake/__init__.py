"""Files in bulk: open them, check them, take them in, and keep up as they change."""
