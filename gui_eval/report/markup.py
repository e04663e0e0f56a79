"""A result's tables as Markdown or LaTeX, to paste into a paper."""

from .escaping import for_latex, for_markdown
from .tables import Grid, Result, grids, headline, overall_grid


def as_markdown(result: Result) -> str:
    tables = [f"{for_markdown(grid.title)}\n\n{_markdown_table(grid)}" for grid in _grids(result)]
    return "\n\n".join([*tables, f"{headline(result)}. `{result['signature']}`"])


def as_latex(result: Result) -> str:
    """Needs the booktabs package."""
    return "\n\n".join([f"% {headline(result)}\n% {result['signature']}", *map(_latex_table, _grids(result))])


def _grids(result: Result) -> list[Grid]:
    return grids(result) or [overall_grid(result)]


def _markdown_table(grid: Grid) -> str:
    lines = ["| " + " | ".join(map(for_markdown, cells)) + " |" for cells in (grid.header, *grid.rows)]
    return "\n".join([lines[0], "|:--" + "|--:" * (len(grid.header) - 1) + "|", *lines[1:]])


def _latex_table(grid: Grid) -> str:
    header, *rows = (" & ".join(map(for_latex, cells)) + r" \\" for cells in (grid.header, *grid.rows))
    opening = rf"\begin{{tabular}}{{l{'r' * (len(grid.header) - 1)}}}"
    body = [opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
    return "\n".join([f"% {for_latex(grid.title)}", *body])
