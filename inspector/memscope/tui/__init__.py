"""The inspector. Panes ask views for frozen values off the UI thread, and draw only what is visible."""
