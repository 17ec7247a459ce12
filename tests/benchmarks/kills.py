"""200 kill -9s. Alone: python -m tests.benchmarks.kills [KILLS [SEED]]"""

import asyncio
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.faults.kills import survive_kills


def run(data: Path, kills: int = 200, seed: int = 1) -> dict:
    with TemporaryDirectory() as folder:
        return asyncio.run(survive_kills(Path(folder, "home"), kills, seed))


if __name__ == "__main__":
    print(json.dumps(run(Path(), *map(int, sys.argv[1:]))))
