"""A Hub card: Markdown under a YAML header."""

from typing import Any

from huggingface_hub import CardData, RepoCard


def split_card(text: str) -> tuple[dict[str, Any], str]:
    """The header, which is empty if there is none, and the body."""
    if not text.startswith("---"):
        return {}, text
    card = RepoCard(text)
    return card.data.to_dict(), card.text


def join_card(header: dict[str, Any], body: str) -> str:
    return f"---\n{CardData(**header).to_yaml()}\n---\n{body}"
