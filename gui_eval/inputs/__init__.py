"""What a user has -> a table, its fields, and the ways to pair it with gold."""
