"""How many planted errors the checker catches, and how many true sentences it drops.

Reads `claims.jsonl` in the data folder, or the file named on the command line. Each line has a `passage`, a
`sentence` that cites it, an `error` (null, or its kind: "name", "number", "date"...) and an optional `part`.
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path

from pipeline.llm.checker import objection
from pipeline.text.language import language_of


def run(data: Path) -> dict:
    path = data / "claims.jsonl" if data.is_dir() else data
    if not path.exists():
        return {"skipped": f"{path} does not exist"}
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    groups = defaultdict(lambda: defaultdict(list))
    started = time.process_time()
    for row in rows:
        dropped = objection(row["sentence"], row["passage"]) is not None
        measure = "caught" if row["error"] else "true_dropped"
        languages = f"{language_of(row['passage'])}_to_{language_of(row['sentence'])}"
        for name in filter(None, ("all", languages, row["error"])):
            groups[row.get("part", "all")][f"{measure}_{name}"].append(dropped)
    return {
        "cpu_ms_a_sentence": round(1000 * (time.process_time() - started) / len(rows), 2),
        **{
            part: {name: f"{sum(v)}/{len(v)} = {sum(v) / len(v):.3f}" for name, v in sorted(measures.items())}
            for part, measures in groups.items()
        },
    }


if __name__ == "__main__":
    print(json.dumps(run(Path(sys.argv[1])), indent=2))
