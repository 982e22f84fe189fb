#!/usr/bin/env python3
"""What `--incremental` takes after an edit to one function, against a full run.

The functions are a seeded draw from those that tests reach, since the cost depends on how many tests run the one that is edited.
"""

import argparse
import random
import re
from pathlib import Path
from statistics import median

from measure import build_mutest, fresh_copy, measure_success, mutants_of, read_report


def reached_functions(report: dict) -> list[tuple[str, dict]]:
    found = []
    for path, file in report["files"].items():
        reached = {mutant["function"] for mutant in file["mutants"] if mutant["coveredBy"]}
        found += [(path, function) for function in file["functions"] if function["name"] in reached]
    return found


def edit(path: Path, function: dict) -> None:
    """Adds a statement that does nothing, on the line that opens the body, so that no line moves."""
    lines = path.read_text().split("\n")
    start, end = (function["location"][side]["line"] for side in ["start", "end"])
    opening = next(number for number in range(start - 1, end) if "{" in re.sub("//.*", "", lines[number]))
    lines[opening] = lines[opening].replace("{", "{ let _edited = ();", 1)
    path.write_text("\n".join(lines))


def outcomes(report: dict) -> dict[str, str]:
    """Which test comes first decides between a kill and a timeout."""
    return {mutant["id"]: mutant["status"].replace("Timeout", "Killed") for mutant in mutants_of(report)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crate", nargs="?", default="regex-syntax@0.8.12", help="NAME@VERSION, or order-service")
    parser.add_argument("--edits", type=int, default=15)
    parser.add_argument("--binary", type=Path, help="a cargo-mutest to measure in place of a new release build")
    options = parser.parse_args()

    mutest, folder = build_mutest(options.binary), fresh_copy(options.crate)
    cold = measure_success(mutest, folder).seconds
    print(f"{options.crate}: a full run from a cold target directory takes {cold:.1f} s\n")
    print("| Edited | Reused | Seconds | Of a full run | Build / trace / judge |\n|---|--:|--:|--:|---|")
    shares = []
    for path, function in random.Random(1).sample(reached_functions(read_report(folder)), options.edits):
        edit(folder / path, function)
        seconds = measure_success([*mutest, "--incremental"], folder).seconds
        report = read_report(folder)
        reused = f"{sum(mutant.get('reused', False) for mutant in mutants_of(report))} of {len(mutants_of(report))}"
        split = " / ".join(f"{time / 1000:.1f}" for time in report["mutest"]["milliseconds"].values())
        shares.append(seconds / cold)
        print(f"| `{function['name']}` in {path} | {reused} | {seconds:.1f} | {shares[-1]:.0%} | {split} |", flush=True)

    warm = measure_success(mutest, folder).seconds
    differing = outcomes(report).items() - outcomes(read_report(folder)).items()
    print(f"\nThe median is {median(shares):.0%} of a cold full run. A full run with nothing to build takes {warm:.1f} s.")
    print(f"Verdicts of the last incremental run that differ from that full run's: {len(differing)}", *sorted(differing))


if __name__ == "__main__":
    main()
