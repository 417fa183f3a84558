"""Questions about a store as of a time. The screen, the commands and the doors all ask these."""
