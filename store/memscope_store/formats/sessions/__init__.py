"""What a session of Claude Code or Codex was given, and which commands it ran. Read on request, and never logged."""
