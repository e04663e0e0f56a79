"""The gui-eval command: arguments in, calls out."""
