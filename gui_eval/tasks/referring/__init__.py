"""gui_referring: does the reply describe the widget?"""
