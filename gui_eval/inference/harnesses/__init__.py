"""Our benchmarks inside other evaluation harnesses, none of which is a dependency."""
