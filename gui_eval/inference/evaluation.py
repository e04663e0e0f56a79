"""Asks a model about a benchmark, stores its replies and scores them: `gui-eval run`, and `evaluate_model`."""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any
from urllib.parse import urlsplit

from ..api import raise_warnings
from ..errors import InputError, brief, require_known, spelled_as_keywords
from ..inputs.formats.text import named_encoding
from ..pipeline.report import report
from ..settings import Settings, function_name, picked
from .asking import ServedModel
from .jobs import Model, Outcome, carry_out
from .local import Processes, from_pipeline, is_pipeline, launched, pipeline_name
from .options import HANDED_ON, RunOptions
from .plan import Plan
from .planning import make_plans
from .recipe import Recipe
from .redaction import Secrets
from .server import Server

Tell = Callable[[str], None]


def evaluate_model(
    generate: Any,
    benchmark: Any = None,
    output: str | PathLike[str] | None = None,
    model: str | None = None,
    batch_size: int = 8,
    *,
    by: Any = None,
    return_samples: bool = False,
    **flags: Any,
) -> dict[str, Any]:
    """`gui-eval run`: ask a model about every row, store the replies, and score them. The same call resumes.

    Under `accelerate launch` or `torchrun`, each process answers its share, and all return the whole result.

    Args:
        generate: The URL of an OpenAI-compatible server, a transformers `image-text-to-text` pipeline, or a function
            from a list of conversations to a list of replies. A conversation is what `build_messages` returns.
            None for a reply is a failed request, which the next call asks again.
        benchmark: NAME:CONFIG, a benchmark's YAML file, or one of our data sets. A list gives a dict of results.
        output: The `.jsonl` file of the replies, or a folder. Without it, nothing is kept. If it holds every reply
            already, the call is refused, unless it has `reuse=True`.
        model: The preset or Hub id that tells how the model writes coordinates. By default, that of its name.
        batch_size: How many conversations a pipeline or a function gets at once.
        by, return_samples: As in scoring.
        **flags: Those of `gui-eval run`, such as `data_dir`, `recipe`, `zoom`, `attempts` or `limit`. `served_model`
            is the model's name on a server.
    """
    require_known(flags, {*RunOptions.model_fields, *HANDED_ON} - {"datasets", "handed_on"})
    is_many = isinstance(benchmark, (list, tuple))
    flags["datasets"] = list(benchmark) if is_many else [benchmark] if benchmark is not None else []
    flags["served_model"] = flags.get("served_model") or _name_of(generate, model)
    keywords = {"by": picked(Settings, {"by": by}).by, "return_samples": return_samples}
    tell = partial(print, file=sys.stderr) if launched()[0] == 0 else _keep_quiet
    outcomes: list[Outcome] = []

    with tempfile.TemporaryDirectory() as scratch, spelled_as_keywords():
        options = RunOptions.of({**flags, "model": model, "batch_size": batch_size, "output": str(output or scratch)})
        with named_encoding(options.encoding):
            plans, asked, processes = _prepared(generate, options, tell)

        def work() -> dict[str, Any]:
            outcomes.extend(carry_out(plans, asked, options, tell if output else _keep_quiet, **keywords))
            results = {outcome.name: dict(report(outcome.run)) for outcome in outcomes}
            return {plan.source.name: results[plan.source.name] for plan in plans}

        results = processes.lead(work)
    for outcome in outcomes:
        raise_warnings(outcome.run, stacklevel=3)
    return results if is_many else next(iter(results.values()))


def _keep_quiet(_: str) -> None:
    pass


def _prepared(generate: Any, options: RunOptions, tell: Tell) -> tuple[list[Plan], Model, Processes]:
    """The plans, the model that answers them, and the processes that share the work."""
    if isinstance(generate, str):
        plans, served = planned_for_server(generate, options, tell)
        return plans, served, Processes(plans, None, options.batch_size, None)
    # Only a pipeline is told how to sample.
    recipe = _recipe(options, 0 if is_pipeline(generate) else None)
    plans = make_plans(options, recipe, Secrets("", urlsplit(""), recipe.request), tell)
    function = from_pipeline(generate, recipe.request) if is_pipeline(generate) else generate
    processes = Processes(plans, function, options.batch_size, pipeline_name(generate))
    return plans, processes, processes


def planned_for_server(url: str, options: RunOptions, tell: Tell) -> tuple[list[Plan], ServedModel]:
    recipe = _recipe(options, 0.0)
    server = Server(url, options, recipe.request)
    return make_plans(options, recipe, server.secrets, tell), ServedModel(server, options.concurrency, tell)


def _recipe(options: RunOptions, usual_temperature: float | None) -> Recipe:
    """The options go over the recipe's own fields."""
    recipe = Recipe.of(options.recipe, template=options.template, system=options.system, extra_body=options.extra_body)
    request = {"temperature": usual_temperature, **recipe.request}
    if "temperature" in options.model_fields_set:
        request["temperature"] = options.temperature
    if options.max_tokens is not None:
        request["max_tokens"] = options.max_tokens
    return replace(recipe, request=request)


def _name_of(generate: Any, model: str | None) -> str:
    if isinstance(generate, str) and model is None:
        raise InputError("A server needs the model's name. Give it as served_model.")
    if not (isinstance(generate, str) or callable(generate)):
        raise InputError(f"generate is {brief(generate)}, but must be a server's URL, a pipeline or a function.")
    return pipeline_name(generate) or model or function_name(generate)
