"""What ties the metrics and the loaders to evaluate, datasets and the Hub."""
