#!/usr/bin/env python3
"""`compare` on neighbouring published releases of small crates: what it finds, and what it cannot compare."""

import argparse
import json
import shutil
from collections import Counter
from pathlib import Path

from measure import build_mutest, git, measure, unpack

PAIRS = [
    ("heck", "0.4.0", "0.4.1"),
    ("heck", "0.4.1", "0.5.0"),
    ("shlex", "1.1.0", "1.2.0"),
    ("shlex", "1.2.0", "1.2.1"),
    ("strsim", "0.10.0", "0.11.0"),
    ("strsim", "0.11.0", "0.11.1"),
    ("semver", "1.0.20", "1.0.21"),
    ("version-compare", "0.1.0", "0.1.1"),
]


def as_change(name: str, old: str, new: str) -> Path:
    """Gives the later release as an uncommitted change to the earlier."""
    before, after = unpack(f"{name}@{old}"), unpack(f"{name}@{new}")
    git(before, "init")
    (before / ".git/info/exclude").write_text("target\nCargo.lock\n")
    git(before, "add", "--all")
    git(before, "commit", "--message=Base")
    shutil.move(before / ".git", after / ".git")
    return after


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="use this cargo-mutest in place of a new build")
    parser.add_argument("--time", default="60", help="seconds of search for each pair")
    options = parser.parse_args()
    command = [build_mutest(options.binary)[0], "mutest", "compare", "--since", "HEAD", "--json", "--time", options.time]
    for name, old, new in PAIRS:
        run = measure(command, as_change(name, old, new))
        if "{\n" not in run.output:
            print(f"{name} {old} to {new}: exit {run.exit_code}\n{run.output}", flush=True)
            continue
        functions = json.JSONDecoder().raw_decode(run.output[run.output.index("{\n") :])[0]["functions"]
        counts = dict(Counter(function["result"] for function in functions))
        print(f"{name} {old} to {new}: exit {run.exit_code}, {counts}, {run.seconds:.1f} s", flush=True)
        for function in functions:
            if function["result"] == "differs":
                print(f"  {function['function']}: {function['input']} was {function['before']}, is {function['after']}")
            elif function["result"] == "not-compared":
                print(f"  {function['function']}: {function['reason']}")


if __name__ == "__main__":
    main()
