"""gui_grounding: does the click, or the centre of the predicted box, land in the gold target?"""
