"""Renders a screen with Chromium and reads its boxes from the DOM."""

import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

from tools.sample.geometry import Box, Size

HERE = Path(__file__).parent
TEMPLATES = Environment(loader=FileSystemLoader([HERE / "screens", HERE / "frames"]), undefined=StrictUndefined)

# An element that is clipped or covered at its centre is left out, so that no question can point at it.
READ_WIDGETS = """() => [...document.querySelectorAll("button, [id]")].flatMap(element => {
    const {left, top, right, bottom} = element.getBoundingClientRect();
    const visible = element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
    const box = [left / innerWidth, top / innerHeight, right / innerWidth, bottom / innerHeight];
    return visible ? [[element.id, box]] : [];
})"""


@dataclass(frozen=True)
class Screenshot:
    png: bytes
    size: Size
    widgets: list[tuple[str, Box]]

    def box_of(self, element: str) -> Box:
        boxes = [box for name, box in self.widgets if name == element]
        if len(boxes) != 1:
            raise ValueError(f"{len(boxes)} visible elements have the id {element!r}; a target needs exactly one.")
        return boxes[0]


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's Chromium, or else Playwright's own."""
    with sync_playwright() as playwright:
        # Subpixel text has coloured fringes, which would use up the palette.
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])


def render(browser: Browser, name: str, size: Size, density: float) -> Screenshot:
    width, height = size
    with browser.new_page(
        viewport={"width": round(width / density), "height": round(height / density)}, device_scale_factor=density
    ) as page:
        page.set_content(TEMPLATES.get_template(f"{name}.html").render())
        widgets = [(element, Box(*(round(edge, 4) for edge in box))) for element, box in page.evaluate(READ_WIDGETS)]
        return Screenshot(_with_palette(page.screenshot()), (width, height), widgets)


def _with_palette(png: bytes) -> bytes:
    output = io.BytesIO()
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(output, "PNG", optimize=True)
    return output.getvalue()
