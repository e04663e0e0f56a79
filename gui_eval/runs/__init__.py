"""The stored formats: replies files and saved results."""
