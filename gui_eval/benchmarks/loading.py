"""Loads a benchmark as a `Dataset`."""

from os import PathLike
from typing import Any

from ..errors import InputError, brief
from .builtin import BENCHMARKS
from .catalog import find_benchmark
from .declaration import Config
from .loader import loader_class


def load_dataset(
    path: str | PathLike[str] | Config,
    name: str | None = None,
    data_dir: Any = None,
    data_files: Any = None,
    split: Any = None,
    cache_dir: Any = None,
    *,
    streaming: bool = False,
    download_config: Any = None,
    download_mode: Any = None,
    verification_mode: Any = None,
    keep_in_memory: bool | None = None,
    num_proc: int | None = None,
    trust_remote_code: bool | None = None,
    **keywords: Any,
) -> Any:
    """Load one of our data sets as `datasets.load_dataset` does after `register()`, but patch nothing.

    Args:
        path: The benchmark, such as "andesui" or "mmbench_gui"; or a benchmark's YAML file.
        name: The config, such as "grounding" or "l2".
        data_dir: The folder that holds the benchmark. Without it, the files come from the Hub.
        data_files: The name of one annotation file in that folder, to read instead of the usual one.
        split: "test", or "train" where AndesUI has one. Without it, the result is a dict of splits.
        **keywords: `images=False` leaves out the screenshots; `platform` labels L3 and L4 tasks; `repo_id`,
            `revision` and `token` go to the Hub. The other arguments are those of `datasets.load_dataset`.

    Raises:
        InputError: A file is missing or a row is broken. The message names it.
    """
    builder = make_builder(
        _config_to_load(path, name),
        data_dir=data_dir,
        data_files=data_files,
        cache_dir=cache_dir,
        download_config=download_config,
        **keywords,
    )
    if not streaming:
        builder.download_and_prepare(download_mode=download_mode, verification_mode=verification_mode)
    if isinstance(split, str) and split.isidentifier() and split not in (*builder.tables(), "all"):
        raise InputError(f"{path}:{name} has no split {split!r}. Choose from: {', '.join(builder.tables())}.")
    if streaming:
        return builder.as_streaming_dataset(split=split)
    return builder.as_dataset(split=split, in_memory=bool(keep_in_memory))


def _config_to_load(dataset: object, name: str | None) -> Config:
    if isinstance(dataset, Config):
        return dataset
    benchmark, named = find_benchmark(dataset)
    if benchmark is None:
        raise InputError(
            f"{brief(dataset)} is neither a benchmark's YAML file nor one of our data sets: {', '.join(BENCHMARKS)}. "
            "Give the config as the second argument, and a folder as data_dir."
        )
    return benchmark.config(named if name is None else name)


def make_builder(config: Config, **keywords: Any) -> Any:
    from datasets.load import import_main_class

    from .builder import script_of

    loader_class(config.benchmark)
    return import_main_class(script_of(config.benchmark))(config_name=config.name, **keywords)
