"""Asks a model in this process, or a copy of it in each process that `accelerate launch` or `torchrun` started."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from ..errors import InputError, brief
from ..inputs.containers import unwrap_reply
from ..progress import progress
from .jobs import Job
from .plan import Plan, Query
from .prompts import as_shown

# A list of conversations -> a list of replies.
Generate = Callable[[list[Any]], Any]
_Outcome = TypeVar("_Outcome")


def is_pipeline(generate: object) -> bool:
    return all(hasattr(generate, name) for name in ("task", "model"))


def pipeline_name(generate: Any) -> str | None:
    name = getattr(generate.model, "name_or_path", None) if is_pipeline(generate) else None
    return str(name) if name else None


def from_pipeline(pipeline: Any, request: Mapping[str, Any]) -> Generate:
    """The request's fields go to the model's `generate`."""
    fields = {name: value for name, value in request.items() if value is not None}
    longest = {"max_new_tokens": fields.pop("max_tokens")} if "max_tokens" in fields else {}
    if fields.get("temperature") == 0:
        del fields["temperature"]
        fields.setdefault("do_sample", False)
    elif "temperature" in fields:
        fields.setdefault("do_sample", True)
    if tokenizer := getattr(getattr(pipeline, "processor", None), "tokenizer", None):
        tokenizer.padding_side = "left"  # Or a short prompt's reply would follow the padding.

    def generate(conversations: list[Any]) -> list[Any]:
        keywords = {"batch_size": len(conversations), "return_full_text": False, "generate_kwargs": dict(fields)}
        outputs = pipeline(text=conversations, **keywords, **longest)
        return [(output[0] if isinstance(output, list) else output)["generated_text"] for output in outputs]

    return generate


class Processes:
    """The first process holds the files and hands out the work, so a run resumes with any number of processes."""

    def __init__(self, plans: Sequence[Plan], generate: Generate | None, batch_size: int, name: str | None) -> None:
        """`name` is a pipeline's name or path."""
        self._plans, self._generate, self._batch_size, self._name = plans, generate, batch_size, name
        self.rank, self.count, self._gather = launched()

    def identity(self) -> dict[str, str]:
        return {"pipeline_model": self._name} if self._name else {}

    def lead(self, work: Callable[[], _Outcome]) -> _Outcome:
        """Runs `work` in the first process while the others serve it. All get its outcome, or its error."""
        if self.rank == 0:
            try:
                outcome = work()
            except Exception as error:
                self._gather([("failed", f"{type(error).__name__}: {error}")])
                raise
            self._gather([("done", outcome)])
            return outcome
        while True:
            kind, content = self._gather([])[0]
            if kind == "done":
                return content
            if kind == "failed":
                raise InputError(f"The first process stopped the run. {content}")
            self._answer_share(*content)

    def ask(self, job: Job) -> int:
        """Returns the number of conversations that got None."""
        waiting, failed = deque(job.waiting), 0
        at = next(at for at, plan in enumerate(self._plans) if plan is job.plan)
        with progress("asking", len(waiting)) as bar:
            while waiting:
                batch = [waiting.popleft() for _ in range(min(len(waiting), self._batch_size * self.count))]
                self._gather([("ask", (at, batch))])
                shares, own_error = self._answer_share(at, batch)
                for query, lines in (answer for share in shares if isinstance(share, list) for answer in share):
                    if lines:
                        job.store(*lines)
                        waiting.extendleft(job.plan.after(query, lines))
                    else:
                        failed += 1
                _raise_any(own_error, shares)
                bar.total = bar.n + len(batch) + len(waiting)
                bar.update(len(batch))
        return failed

    def _answer_share(self, at: int, batch: list[Query]) -> tuple[list[Any], Exception | None]:
        """Every process's queries with their lines, or its error as text; and this process's own error."""
        try:
            own = batch[self.rank :: self.count]
            lines = list(zip(own, self._answer(self._plans[at], own), strict=True)) if own else []
        except Exception as error:
            return self._gather([f"Process {self.rank} failed. {type(error).__name__}: {error}"]), error
        return self._gather([lines]), None

    def _answer(self, plan: Plan, queries: list[Query]) -> list[list[dict[str, Any]]]:
        assert self._generate
        images, digests = zip(*map(partial(plan.picture, form=as_shown), queries), strict=True)
        start = time.monotonic()
        given = self._generate([query.prompt.messages(image) for query, image in zip(queries, images, strict=True)])
        seconds = round((time.monotonic() - start) / len(queries), 3)
        texts = list(map(unwrap_reply, given)) if isinstance(given, (list, tuple)) else []
        if len(texts) != len(queries) or not all(text is None or isinstance(text, str) for text in texts):
            raise InputError(
                f"`generate` was given {len(queries)} conversations and returned {brief(given)}. "
                "Return a list with one text for each."
            )
        # None is a request that failed.
        return [
            [] if text is None else plan.lines(query, [{"prediction": text, "request_seconds": seconds}], digest)
            for query, text, digest in zip(queries, texts, digests, strict=True)
        ]


def _raise_any(own_error: Exception | None, shares: list[Any]) -> None:
    if own_error:
        raise own_error
    for share in shares:
        if isinstance(share, str):
            raise InputError(share)


def launched() -> tuple[int, int, Callable[[list[Any]], list[Any]]]:
    """This process's rank, the number of processes, and the function that joins a list from each."""
    sizes = (os.environ.get(name) for name in ("WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE"))
    if int(next(filter(None, sizes), 1)) < 2:
        return 0, 1, list
    try:
        from accelerate import PartialState
        from accelerate.utils import gather_object
    except ImportError:
        raise InputError("Several processes share a run through accelerate. Run `pip install accelerate`.") from None
    # Without a GPU, accelerate leaves the processes apart unless it is told to use the CPU.
    devices = getattr(sys.modules.get("torch"), "accelerator", None)
    state = PartialState(cpu=True) if devices and not devices.is_available() else PartialState()
    if state.num_processes < 2:
        raise InputError("accelerate has not joined the processes. On CPUs, set ACCELERATE_USE_CPU=true.")
    return state.process_index, state.num_processes, gather_object
