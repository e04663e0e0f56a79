"""Each benchmark's declaration beside its loader, and what the loaders share."""
