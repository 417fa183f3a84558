"""How answers look. The screen and the commands share it."""
