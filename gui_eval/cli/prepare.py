"""`gui-eval prepare`: writes a data set in a form that opens without this package."""

import argparse
from pathlib import Path

HELP = "Write a data set as a self-contained folder of Parquet, or as a VLMEvalKit TSV."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="NAME:CONFIG", help="such as mmbench_gui:l1 or andesui:grounding")
    parser.add_argument(
        "--output", required=True, type=Path, metavar="FOLDER", help="where to write; for vlmevalkit also a .tsv file"
    )
    parser.add_argument("--format", choices=("parquet", "vlmevalkit"), default="parquet", help="default: parquet")
    parser.add_argument("--data-dir", metavar="DIR", help="the benchmark's folder; without it, the Hub")
    parser.add_argument("--data-files", metavar="FILE", help="an annotation file in it, instead of the usual one")
    parser.add_argument("--no-images", dest="images", action="store_false", help="leave out the screenshots")
    parser.add_argument("--platform", help="the platform of L3 and L4 tasks whose path does not tell it")
    parser.add_argument("--repo-id", metavar="ORG/NAME", help="a Hub data set to read instead of the authors'")
    parser.add_argument("--revision", help="its branch, tag or commit")


def run(args: argparse.Namespace) -> None:
    from ..hub.loading import parse_dataset_name
    from ..report.escaping import for_terminal

    dataset, config = parse_dataset_name(args.dataset)

    from ..hub.prepare import prepare_folder, prepare_tsv

    keywords = {
        name: getattr(args, name) for name in ("data_dir", "data_files", "images", "platform", "repo_id", "revision")
    }
    if args.format == "vlmevalkit":
        for path, count in prepare_tsv(dataset, config, args.output, **keywords).items():
            print(for_terminal(f"Wrote {count:,} rows to {path}"))
        return
    counts = prepare_folder(dataset, config, args.output, **keywords)
    rows = " and ".join(f"{count:,} {split} rows" for split, count in counts.items())
    print(for_terminal(f"Wrote {rows} to {args.output}. Open them with:"))
    print(for_terminal(f"datasets.load_dataset({str(args.output.absolute())!r}, {config!r}, split='test')"))
