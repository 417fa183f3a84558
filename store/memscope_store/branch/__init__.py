"""What a git branch brought to a project's Markdown memory: findings, changed lines and their cost."""
