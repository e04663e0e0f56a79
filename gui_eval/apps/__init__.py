"""What the four metrics' Gradio apps share."""
