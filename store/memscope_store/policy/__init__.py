"""The settings that the rules obey (`values`), and where they come from (`loading`)."""
