"""What the memory would hold under another policy: the same rules, run again over the logged inputs."""
