"""Results -> tables, pictures and the HTML page."""
