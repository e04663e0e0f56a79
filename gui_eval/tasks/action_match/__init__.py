"""gui_action_match: is the predicted action of a step the recorded one, by each published protocol?"""
