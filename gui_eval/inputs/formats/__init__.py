"""File formats: text, tables, workbooks, images and run folders."""
