"""What ties the package to evaluate, datasets and the Hugging Face Hub."""
