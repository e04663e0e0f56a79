"""Generates the embedded sample. It never imports gui_eval, so its replies are an independent check on the scorer."""
