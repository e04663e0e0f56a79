"""Tables, run folders and images -> rows."""
