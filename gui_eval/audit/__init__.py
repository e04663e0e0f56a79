"""Tries other readings of a run, and says what looks wrong. The pipeline knows nothing of this."""
