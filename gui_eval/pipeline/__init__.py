"""The five stages from what a user has to a result. Start with `stages.py`."""
