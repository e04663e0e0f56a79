"""Finds screenshots in a folder and its zips, by the paths that rows give. Nothing outside the folder is ever read."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, brief
from ...inputs.cells import lacks_number, to_key, trailing_paths
from ...inputs.formats.input_file import require_image_bytes
from ...inputs.formats.trees import Archive, Folder, Tree, path_parts, relative_name
from ...inputs.table import Table
from ...progress import progress
from .releases import EVERYTHING, Subset

_USUAL_FOLDERS = (
    *("", "images", "imgs", "screenshots"),
    # As MMBench-GUI and ScreenSpot are unpacked.
    *("offline_images", "MMBench-GUI-OfflineImages/offline_images", "MMBench-GUI-OfflineImages"),
    *("MMBench-GUI/offline_images", "screenspot_imgs", "screenspotv2_image"),
)
# How many screenshots are looked for by name, to learn of roots that are not among the usual ones.
_PROBES = 20


class ImageFile(NamedTuple):
    tree: Tree
    name: str

    def __str__(self) -> str:
        return self.tree.where(self.name)

    def read(self) -> bytes:
        require_image_bytes(self.tree.byte_count(self.name), str(self))
        with self.tree.open(self.name) as file:
            return file.read()

    def size(self) -> tuple[int, int]:
        from ...inputs.formats.images import header_size

        require_image_bytes(self.tree.byte_count(self.name), str(self))
        with self.tree.open(self.name) as file:
            return header_size(file, str(self))


class Root(NamedTuple):
    """The folder from which image paths start."""

    tree: Tree
    folder: str
    # What the paths start with and the tree's names do not: `images/` for the members of `images.zip`.
    outer: str = ""

    def __str__(self) -> str:
        return self.tree.where(self.folder).rstrip("/")

    def file(self, path: str) -> ImageFile:
        return ImageFile(self.tree, posixpath.join(self.folder, path.removeprefix(self.outer)))

    def has(self, path: str) -> bool:
        return self.tree.has(self.file(path).name)

    @property
    def is_usual(self) -> bool:
        # A zip is often packed with a folder of its own name around everything.
        return f"{self.folder}/".removeprefix(f"{self.tree.name}/").rstrip("/") in _USUAL_FOLDERS


class ImageFolder:
    """The images in a folder and the zips that it holds, or in one zip."""

    def __init__(self, root: Path) -> None:
        if not root.exists():
            raise InputError(f"{root}: no such folder or zip.")
        self.root: Tree = Folder(root) if root.is_dir() else Archive(root)
        self._found: dict[str, ImageFile | None] = {}

    def root_of(self, paths: Sequence[str], beside: str = "", subset: Subset = EVERYTHING) -> Root | None:
        """The root that holds all the paths, else the one that holds most; None if there is no trace of them.

        One root serves a whole annotation file, so that a missing screenshot is never replaced by another task's of
        the same name. `beside` is that file's folder.
        """
        usual = self.usual_roots(beside)
        complete = next((root for root in usual if all(map(root.has, paths))), None)
        if complete and subset == EVERYTHING:
            return complete
        # Against a complete `images/`, only a root such as `train_images/` has as good a claim.
        is_rival = subset.claims if complete else subset.admits
        rivals = [root for root in self._probed_roots(paths) if is_rival(self._label(root))]
        candidates = dict.fromkeys([complete, *rivals] if complete else [*usual, *rivals])
        counts = {root: sum(map(root.has, paths)) for root in candidates}
        most = max(counts.values())
        best = [root for root, count in counts.items() if count == most]
        best = best if complete else [root for root in best if root.is_usual] or best
        if most == len(paths):
            _require_same_images(best, paths)
        return best[0] if most else None

    def usual_roots(self, beside: str) -> list[Root]:
        folders = (posixpath.join(home, folder).rstrip("/") for home in (beside, "") for folder in _USUAL_FOLDERS)
        return [Root(self.root, folder) for folder in dict.fromkeys(folders)]

    def find(self, image_path: str, platform: str | None = None) -> ImageFile | None:
        """One row's screenshot. Some annotations leave the platform's folder out of the path."""
        if platform and "/" not in image_path and (found := self.find(f"{platform}/{image_path}")):
            return found
        if image_path not in self._found:
            self._found[image_path] = self._search(image_path)
        return self._found[image_path]

    def read(self, image_path: str, platform: str | None = None) -> bytes | None:
        found = self.find(image_path, platform)
        return None if found is None else found.read()

    def with_sizes(self, table: Table) -> Table:
        """The table, with the sizes that it lacks read from the images' headers."""
        given = table.get("image_size")
        sizes = [None] * len(table) if given is None else list(given)
        if not any(map(lacks_number, sizes)):
            return table
        paths, platforms, size_of = table.require("image_path"), table.get("platform"), cache(ImageFile.size)
        with progress("reading image sizes", len(sizes)) as bar:
            for row, size in enumerate(sizes):
                if lacks_number(size):
                    found = self.find(str(paths[row]), None if platforms is None else to_key(platforms[row]))
                    if found is None:
                        raise InputError(f"{table.where(row)}: the image {paths[row]!r} is not under {self.root.path}.")
                    sizes[row] = size_of(found)
                bar.update()
        return table.with_field("image_size", sizes)

    @cached_property
    def archives(self) -> list[Archive]:
        names = self.root.files() if isinstance(self.root, Folder) else []
        return [
            Archive(self.root.path / name) for name in names if name.lower().endswith(".zip") and self.root.has(name)
        ]

    def _search(self, image_path: str) -> ImageFile | None:
        """A path from another machine fits only by its end, which counts only in the usual folders."""
        for name in filter(None, map(relative_name, trailing_paths(path_parts(image_path)))):
            is_whole = name == relative_name(image_path)
            if root := self.root_of([name]) if is_whole else self._usual_root(name):
                return root.file(name)
        return None

    def _usual_root(self, name: str) -> Root | None:
        trees = (self.root, *self.archives)
        roots = (
            Root(tree, posixpath.join(outer, folder))
            for tree in trees
            for outer in ("", tree.name)
            for folder in _USUAL_FOLDERS
        )
        return next((root for root in roots if root.has(name)), None)

    def _probed_roots(self, paths: Sequence[str]) -> Iterator[Root]:
        for path in paths[:: max(1, len(paths) // _PROBES)]:
            for file in self._by_ending.get(path, ()):
                yield Root(file.tree, file.name.removesuffix(path).rstrip("/"))
            for tree in (self.root, *self.archives):
                if path.startswith(f"{tree.name}/"):
                    yield Root(tree, "", f"{tree.name}/")

    def _label(self, root: Root) -> str:
        archive = root.tree.path.relative_to(self.root.path).as_posix() if isinstance(root.tree, Archive) else ""
        return posixpath.join(archive, root.folder)

    @cached_property
    def _by_ending(self) -> dict[str, list[ImageFile]]:
        files = defaultdict(list)
        for tree in (self.root, *self.archives):
            for name in tree.files():
                for ending in trailing_paths(name.split("/")):
                    files[ending].append(ImageFile(tree, name))
        return files


def _require_same_images(roots: list[Root], paths: Sequence[str]) -> None:
    """A zip and its unpacked copy are no conflict. One image and all sizes tell that without reading gigabytes."""

    def content(root: Root) -> tuple[bytes, list[int]]:
        return root.file(paths[0]).read(), [root.tree.byte_count(root.file(path).name) for path in paths]

    for other in roots[1:]:
        if content(other) != content(roots[0]):
            raise InputError(
                f"{roots[0]} and {other} hold different screenshots under the same names, such as {brief(paths[0])}. "
                "Give the paths with their folder, or move one of the two away."
            )
