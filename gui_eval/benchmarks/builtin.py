"""The one list of the built-in benchmarks."""

from .andesui import ANDESUI
from .android_control import ANDROID_CONTROL
from .mmbench_gui import MMBENCH_GUI
from .osworld_g import OSWORLD_G
from .screenspot import SCREENSPOT
from .screenspot_pro import SCREENSPOT_PRO
from .ui_vision import UI_VISION

BENCHMARKS = {
    each.name: each
    for each in (MMBENCH_GUI, ANDESUI, SCREENSPOT, SCREENSPOT_PRO, OSWORLD_G, UI_VISION, ANDROID_CONTROL)
}
CONFIGS = {config.id: config for benchmark in BENCHMARKS.values() for config in benchmark.configs}
