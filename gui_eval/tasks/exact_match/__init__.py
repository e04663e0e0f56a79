"""gui_exact_match: is the stated option, text or element the gold one?"""
