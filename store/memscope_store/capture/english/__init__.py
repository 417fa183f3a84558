"""What capture knows of English and of the world. These are word lists, with no rules in them."""
