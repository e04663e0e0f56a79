"""The embedded sample: invented screens laid out as the real downloads are, and scripted replies to them."""
