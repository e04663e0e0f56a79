"""Screenshots for a page, within its size budget: each is reduced as a whole, and kept sharp where it matters."""

import base64
import io
import math
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from PIL import Image

from ..errors import InputError
from ..inputs.formats.images import open_image
from ..outputs.claims import OutputIsInput
from ..progress import progress

# A row's `image_path` and platform -> the image file's bytes, if it can be found.
ReadImage = Callable[[str, str | None], bytes | None]
Place = tuple[str, str | None]
Size = tuple[float, float]
# Left, top, right and bottom, as shares of the screenshot.
Area = tuple[float, float, float, float]

# A close-up shows this many of the screenshot's pixels, at one to one.
CLOSE_UP = (320, 200)

# Of the budget, what is left for the files once they are in base64 and in JSON.
_FILES_SHARE = 0.72
# Of that, the most that is set aside for close-ups.
_PATCHES_SHARE = 0.68
_PATCH_BYTES, _LEAST_BYTES = 5_500, 2_000
# What a picture takes in the page besides its file.
_JSON_BYTES = 100
_BYTES_A_PIXEL = 0.07
# Pixels cost time too. This many for each byte of the budget serve the screenshots whose detail is in their close-ups,
# but time alone reduces none by more than this factor.
_PIXELS_A_BYTE, _MOST_FACTOR = 1.7, 5


class Claim(NamedTuple):
    """What one card asks of a screenshot."""

    place: Place
    # The screenshot's size, if it is known yet -> the areas to keep sharp.
    sharp_areas: Callable[[Size | None], list[Area]]
    # The screenshot's share of the budget grows with this.
    weight: int


class Patch(NamedTuple):
    area: Area
    uri: str


class Picture(NamedTuple):
    uri: str
    # Of the file.
    size: tuple[int, int]
    # By what factor `uri` is smaller.
    reduced: int
    # By the area that was asked for.
    patches: dict[Area, Patch]


class Pictures(NamedTuple):
    found: dict[Place, Picture]
    # Not there, or broken. For any other screenshot that is not found, there was no room.
    absent: Collection[Place]


def load_pictures(claims: Sequence[Claim], read_image: ReadImage, budget: float) -> Pictures:
    """Earlier claims are served first. The budget is in bytes of the page."""
    read, for_files = partial(_read_or_none, read_image), budget * _FILES_SHARE
    weights, absent = _weights_of_present(claims, read, most=for_files / 2 / _LEAST_BYTES)
    # Most pictures come out smaller than planned, so more close-ups are made than are sure to fit.
    sharp, planned = [], 0
    on_screen: dict[Place, list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.place in weights and planned < 1.7 * for_files:
            planned += _PATCH_BYTES * len(claim.sharp_areas(None))
            sharp.append(claim)
            on_screen[claim.place].append(claim)
    spare = max(0, for_files - _LEAST_BYTES * len(weights) - min(planned, for_files * _PATCHES_SHARE))
    whole_weight = sum(weights.values())

    def load(place: Place) -> Picture | None:
        try:
            image, share = open_image(read(place) or b""), weights[place] / whole_weight
            areas = [area for claim in on_screen.get(place, ()) for area in claim.sharp_areas(image.size)]
            most_pixels = share * budget * _PIXELS_A_BYTE if areas else math.inf
            return _picture(image, areas, _LEAST_BYTES + share * spare, most_pixels)
        except (InputError, OSError):
            return None  # A broken screenshot costs its picture, not the report.

    found: dict[Place, Picture] = {}
    with ThreadPoolExecutor(min(4, _cores())) as pool, progress("screenshots", len(weights)) as bar:
        for place, picture in zip(weights, (pool.map if _cores() > 1 else map)(load, weights), strict=True):
            if picture:
                found[place] = picture
            bar.update()
    return Pictures(_with_patches_that_fit(found, sharp, budget), absent | (weights.keys() - found.keys()))


def _read_or_none(read_image: ReadImage, place: Place) -> bytes | None:
    try:
        return read_image(*place)
    except OutputIsInput:
        raise
    except (InputError, OSError):
        return None


def _weights_of_present(
    claims: Sequence[Claim], read: Callable[[Place], bytes | None], most: float
) -> tuple[dict[Place, int], set[Place]]:
    """Of the first screenshots that exist. Also gives the absent ones, which are to take no share."""
    weights: dict[Place, int] = {}
    absent: set[Place] = set()
    for place, _, weight in claims:
        if place not in weights and place not in absent and len(weights) < most:
            if read(place) is None:
                absent.add(place)
            else:
                weights[place] = weight
    return weights, absent


def _with_patches_that_fit(found: dict[Place, Picture], claims: Sequence[Claim], room: float) -> dict[Place, Picture]:
    kept = {place: picture._replace(patches={}) for place, picture in found.items()}
    room -= sum(len(picture.uri) + _JSON_BYTES for picture in found.values())
    for claim in (claim for claim in claims if claim.place in found):
        picture = found[claim.place]
        for area in claim.sharp_areas(picture.size):
            if (patch := picture.patches.pop(area, None)) and (room := room - len(patch.uri) - _JSON_BYTES) >= 0:
                kept[claim.place].patches[area] = patch
    return kept


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _picture(image: Image.Image, areas: Sequence[Area], budget: float, most_pixels: float) -> Picture:
    pixels = image.width * image.height
    factor = math.ceil(math.sqrt(max(pixels * _BYTES_A_PIXEL / budget, min(pixels / most_pixels, _MOST_FACTOR**2))))
    shrink = _sketched if areas else _reduced
    while len(whole := _jpeg(shrink(image, factor), 85 if factor == 1 else 65)) > budget:
        factor = max(factor + 1, int(factor * math.sqrt(len(whole) / budget)))
    patches = {}
    for area in dict.fromkeys(areas if factor > 1 else ()):
        left, top, right, bottom = (round(min(max(share, 0), 1) * image.size[at % 2]) for at, share in enumerate(area))
        if left < right and top < bottom:
            crop = _reduced(image.crop((left, top, right, bottom)), max(1, (right - left) // CLOSE_UP[0]))
            snapped = (left / image.width, top / image.height, right / image.width, bottom / image.height)
            patches[area] = Patch(snapped, _uri(_jpeg(crop, 75)))
    return Picture(_uri(whole), image.size, factor, patches)


def _reduced(image: Image.Image, factor: int) -> Image.Image:
    image = image if image.mode == "RGB" else image.convert("RGB")
    return image.reduce(factor) if factor > 1 else image


def _sketched(image: Image.Image, factor: int) -> Image.Image:
    """Two samples for each pixel, on its diagonal: far quicker than all of them, and enough for an overview."""
    if factor < 3 or min(image.size) < 2 * factor:
        return _reduced(image, factor)
    (width, height), shift = image.size, factor // 2
    boxes = ((0, 0, width - shift, height - shift), (shift, shift, width, height))
    samples = (image.resize((width // factor, height // factor), Image.Resampling.NEAREST, box) for box in boxes)
    return Image.blend(next(samples).convert("RGB"), next(samples).convert("RGB"), 0.5)


def _jpeg(image: Image.Image, quality: int) -> bytes:
    # WebP would be a third smaller, but takes four times as long to write.
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=quality, comment=b"")
    return encoded.getvalue()


def _uri(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
