"""Reply -> answer -> verdict -> summary. NumPy and the standard library only; no files, no network.

The package is flat because a metric on the Hub can import only its flat siblings.
"""
