"""Verdicts -> tables, pictures and the HTML page."""
