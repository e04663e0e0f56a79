"""Decides which Hub repos get which files, then makes each repo hold exactly those, in at most one commit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from ..benchmarks.builtin import BENCHMARKS
from ..benchmarks.catalog import find_benchmark, names_file
from ..benchmarks.prepare import FolderCard, prepared_configs
from ..errors import InputError, brief
from ..tasks.metrics import METRICS
from ..version import VERSION
from .bundle import bundle


@dataclass(frozen=True)
class Space:
    repo_id: str
    private: bool
    files: dict[str, bytes]
    sdk: str
    repo_type = "space"


@dataclass(frozen=True)
class DataSet:
    repo_id: str
    private: bool
    files: dict[str, Path]
    repo_type = "dataset"


Repo = Space | DataSet


def plan(
    namespace: str, only: Sequence[str] | None, folders: Mapping[str, Path], sdk: str, private: bool | None
) -> list[Repo]:
    """With `private` None, Spaces are public and data sets private."""
    try:
        validate_repo_id(f"{namespace}/name")
    except HFValidationError:
        raise InputError(f"--namespace {brief(namespace)} is not the name of a Hub user or organisation.") from None
    folders, only = {_name_of(name): folder for name, folder in folders.items()}, only and list(map(_name_of, only))
    for name, folder in folders.items():
        # A user's benchmark is known by its folder's card.
        if name not in BENCHMARKS and not (
            (folder / "README.md").is_file() and FolderCard.read(folder).dataset == name
        ):
            raise InputError(f"--dataset {brief(name)} is not known. Choose from: {', '.join(BENCHMARKS)}.")
    repos: list[Repo] = []
    for name in dict.fromkeys([*METRICS, *folders] if only is None else only):
        if name in METRICS:
            repos.append(Space(f"{namespace}/{name}", bool(private), bundle(name, namespace, sdk), sdk))
        elif name in folders:
            repos.append(DataSet(f"{namespace}/{name}", private is not False, _prepared_files(name, folders[name])))
        elif name in BENCHMARKS:
            raise InputError(f"{name} needs the folder that `gui-eval prepare` wrote. Add --dataset {name}=FOLDER.")
        else:
            raise InputError(f"--only {brief(name)} is not known. Choose from: {', '.join([*METRICS, *BENCHMARKS])}.")
    return repos


def _name_of(text: str) -> str:
    benchmark = find_benchmark(text)[0] if names_file(text) else None
    return benchmark.name if benchmark else text


def describe(repo: Repo) -> str:
    kind = f"{repo.sdk} Space" if isinstance(repo, Space) else "data set"
    size = sum(len(file) if isinstance(file, bytes) else file.stat().st_size for file in repo.files.values())
    return f"{'private' if repo.private else 'public'} {kind}, {len(repo.files)} files, {size / 1e6:,.1f} MB"


def _prepared_files(dataset: str, folder: Path) -> dict[str, Path]:
    """The card and the files that it lists. Whatever else lies in the folder stays at home."""
    prepared_configs(folder)
    card = FolderCard.read(folder)
    if card.dataset != dataset:
        raise InputError(f"{folder} holds {brief(card.dataset)}, not {dataset}. Check --dataset.")
    names = [name for files in card.files().values() for name in files]
    for name in names:
        if PurePosixPath(name).parts[0] != "data" or ".." in Path(name).parts:
            raise InputError(f"{folder / 'README.md'} lists {brief(name)}, which is outside data/. Prepare it again.")
    return {name: folder / name for name in ("README.md", *names)}


# The Hub writes this file itself, and needs it to find the large files.
_HUB_OWN = {".gitattributes"}
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN to a token with write access."


def publish(repos: Sequence[Repo]) -> Iterator[str]:
    """Yields a line for each finished repo. The first failure is an InputError that says which were done."""
    token = _token()
    api = HfApi(token=token)
    for done, repo in enumerate(repos):
        try:
            outcome = _upload(api, repo)
        # The HTTP, LFS and Xet clients share no base class, and after any failure the user must learn what was done.
        except Exception as error:
            names = [each.repo_id for each in repos]
            raise InputError(
                f"{repo.repo_id}: {_explain(error, repo, api.endpoint)}\n".replace(token, "***")
                + f"Done: {', '.join(names[:done]) or 'none'}. Not done: {', '.join(names[done:])}. "
                "Running again is safe."
            ) from None
        yield f"{api.endpoint}/{repo.repo_type}s/{repo.repo_id}: {outcome}"


def _token() -> str:
    token = get_token()
    if not token:
        raise InputError(f"There is no Hub token, so nothing was published. {_LOG_IN}")
    # The HTTP client would quote such a header in its error, in a form that masking would miss.
    if not all("!" <= character <= "~" for character in token):
        raise InputError(f"The Hub token holds a character that no token has, so nothing was published. {_LOG_IN}")
    return token


def _upload(api: HfApi, repo: Repo) -> str:
    sdk = repo.sdk if isinstance(repo, Space) else None
    api.create_repo(repo.repo_id, repo_type=repo.repo_type, private=repo.private, space_sdk=sdk, exist_ok=True)
    before = api.repo_info(repo.repo_id, repo_type=repo.repo_type)
    # `create_repo` leaves the visibility of an existing repo as it is.
    if repo.private and not before.private:
        remedy = "leave out --private" if isinstance(repo, Space) else "pass --public"
        raise InputError(f"it exists and is public, so nothing was sent. Make it private in its settings, or {remedy}.")
    stale = sorted({*api.list_repo_files(repo.repo_id, repo_type=repo.repo_type)} - {*repo.files} - _HUB_OWN)
    # `create_commit` drops the files that have not changed, and makes no commit if that leaves none.
    commit = api.create_commit(
        repo.repo_id,
        [*map(CommitOperationDelete, stale), *(CommitOperationAdd(name, file) for name, file in repo.files.items())],
        commit_message=f"Publish with gui-eval {VERSION}",
        repo_type=repo.repo_type,
        parent_commit=before.sha,
    )
    notes = ["unchanged" if commit.oid == before.sha else "published", "private" if before.private else "public"]
    if before.private and not repo.private:
        notes[-1] = "still private (its settings on the Hub can make it public)"
    if stale:
        notes.append(f"removed {', '.join(stale)}")
    return "; ".join(notes)


def _explain(error: Exception, repo: Repo, endpoint: str) -> str:
    if isinstance(error, InputError):
        return str(error)
    if not isinstance(error, HfHubHTTPError):
        return f"the upload to {endpoint} failed ({type(error).__name__}: {error})."
    status = error.response.status_code
    remedies = {401: _LOG_IN, 403: "Check that the token may write to this namespace."}
    if isinstance(repo, Space) and repo.sdk == "gradio":
        remedies[402] = (
            "Gradio Spaces can need a paid plan. --sdk static is free: it publishes the card as a page, "
            "and the metric loads just the same."
        )
    reason = f": {error.server_message}" if error.server_message else ""
    return f"the Hub refused (HTTP {status}{reason}). {remedies.get(status, '')}".rstrip()
