"""General utilities that know nothing about the rules: files, processes, statistics and charts."""
