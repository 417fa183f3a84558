"""Ask the user's own model, at an OpenAI-compatible server. Nothing here is imported unless one is named."""
