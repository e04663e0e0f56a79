"""Metrics and data set loaders for GUI-agent benchmarks."""
