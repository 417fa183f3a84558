"""The checks for memory that is kept in Markdown files. Imported only when there is some."""
