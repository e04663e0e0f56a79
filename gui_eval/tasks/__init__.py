"""A folder for each metric: its judge, figures, prompt and reward."""
