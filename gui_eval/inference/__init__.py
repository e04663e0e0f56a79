"""Prompts, and asking a served model."""
