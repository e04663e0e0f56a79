"""Publishes the metrics and data sets on the Hugging Face Hub. See docs/publishing.md."""

import sys

from gui_eval.cli.publish import main

if __name__ == "__main__":
    sys.exit(main())
