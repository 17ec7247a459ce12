"""Runs benchmarks on a data folder, and prints one JSON line for each. See docs/benchmarks.md."""

import argparse
import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path


def names():
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return [file.stem for file in files if "\ndef run(data" in file.read_text(encoding="utf-8")]


def rounded(figures):
    if isinstance(figures, dict):
        return {name: rounded(value) for name, value in figures.items()}
    return round(figures, 3) if isinstance(figures, float) else figures


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/, pages/, feeds/ and opml/")
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(names())}")
    asked = parser.parse_args()
    if unknown := set(asked.names) - set(names()):
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    if not (asked.data / "corpora").is_dir():
        parser.error(f"{asked.data} has no corpora folder")
    for name in [name for name in os.environ if name.startswith("DAYBRIEF_") and not name.endswith("_MODEL")]:
        del os.environ[name]  # No benchmark may reach the developer's own home, bots or keys.
    if len(asked.names) == 1:
        figures = import_module(f"tests.benchmarks.{asked.names[0]}").run(asked.data.resolve())
        print(json.dumps({asked.names[0]: rounded(figures)}, ensure_ascii=False), flush=True)
        return 0
    # A process each, so that none finds another's models loaded.
    command = [sys.executable, "-m", "tests.benchmarks", asked.data]
    return max(subprocess.call([*command, name]) for name in asked.names or names())


if __name__ == "__main__":
    sys.exit(main())
