"""The terminal inspector and the commands. Its public surface is the command line."""
