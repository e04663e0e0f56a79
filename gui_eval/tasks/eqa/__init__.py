"""gui_eqa: how many tasks succeed, and how early in the step budget (the Efficiency-Quality Area)."""
