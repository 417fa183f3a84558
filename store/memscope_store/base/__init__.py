"""Tools that know nothing of memory: errors, times, words, masking, embedding, files."""
