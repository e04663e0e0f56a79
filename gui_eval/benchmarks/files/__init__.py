"""Finds and reads a benchmark's annotations and screenshots."""
