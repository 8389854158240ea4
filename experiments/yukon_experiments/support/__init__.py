"""What is not about Yukon: files, processes and statistics."""
