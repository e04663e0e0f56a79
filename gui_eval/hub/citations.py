"""The papers that define the benchmarks."""

MMBENCH_GUI_URL = "https://arxiv.org/abs/2507.19478"
MMBENCH_GUI = """\
@article{wang2025mmbenchgui,
  title   = {{MMBench-GUI}: Hierarchical Multi-Platform Evaluation Framework for {GUI} Agents},
  author  = {Wang and others},
  journal = {arXiv:2507.19478},
  year    = {2025}
}
"""

ANDESUI_URL = "https://arxiv.org/abs/2510.11496"
ANDESUI = """\
@article{andesvl2025,
  title   = {{AndesVL} Technical Report: An Efficient Mobile-side Multimodal Large Language Model},
  author  = {{AndesVL Team, OPPO AI Center}},
  journal = {arXiv:2510.11496},
  year    = {2025}
}
"""
