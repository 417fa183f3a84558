"""Readers of transcripts, chat exports and lists of messages."""
