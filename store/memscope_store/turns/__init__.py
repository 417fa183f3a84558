"""memscope's own turn format: checking a turn, an extractor's proposals, and what must not be stored of either."""
