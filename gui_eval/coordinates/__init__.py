"""Boxes, scales and resize rules, and how each model family writes coordinates."""
