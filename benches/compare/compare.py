#!/usr/bin/env python3
"""Runs mutest, its peers and plain `cargo test` on published crates, each from a cold target directory.

The peers take half an hour, so their results are kept in the temporary directory and used again.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from measure import CARGO_TEST, SMALL, WORK, Measurement, build_mutest, measure, measure_success, mutants_of, read_report, unpack

WITHOUT_HANGS = "heck@0.5.0"
PEERS = {
    "cargo-mutants": "cargo mutants -j2",
    "cargo-gamma": "cargo gamma run --no-relaunch --memory off --jobs 2",
}
JUDGED = {"Killed", "Timeout", "Survived", "NoCoverage"}


@dataclass
class Row:
    tool: str
    run: Measurement
    judged: int | None = None
    split: str = ""

    @property
    def rate(self) -> float | None:
        return self.judged / self.run.seconds if self.judged else None


def run_mutest(mutest: list[str], flags: list[str], folder: Path) -> Row:
    run = measure_success([*mutest, *flags], folder)
    report = read_report(folder)
    judged = sum(mutant["status"] in JUDGED for mutant in mutants_of(report))
    times = report["mutest"]["milliseconds"]
    split = " / ".join(f"{times[part] / 1000:.1f}" for part in ["build", "trace", "judge"])
    return Row(" ".join(["mutest", *flags]), run, judged, split)


def run_peer(tool: str, spec: str) -> Row:
    saved = WORK / "peers" / f"{tool}-{spec}.json"
    if not saved.exists():
        measure(PEERS[tool].split(), unpack(spec), time_limit=600).save(saved)
    run = Measurement.load(saved)
    summaries = [line for line in run.output.splitlines() if re.search(r"\d+ (caught|killed)", line)]
    counts = re.findall(r"(\d+) (?:caught|missed|timeouts?|killed|survived|timed out|out of memory|uncovered)", "".join(summaries[-1:]))
    return Row(tool, run, sum(map(int, counts)) or None)


def compare(spec: str, mutest: list[str], with_peers: bool) -> dict[str, Row]:
    rows = [
        Row("cargo test", measure_success(CARGO_TEST, unpack(spec))),
        run_mutest(mutest, [], unpack(spec)),
        run_mutest(mutest, ["--no-doctests"], unpack(spec)),
        *(run_peer(tool, spec) for tool in PEERS if with_peers),
    ]
    for row in rows:
        rate = f"{row.rate:.1f}" if row.rate else ""
        judged = row.judged or ("stopped" if row.tool in PEERS else "")
        cells = [spec, row.tool, judged, f"{row.run.seconds:.1f}", rate, f"{row.run.peak_megabytes:.0f}", row.split]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    return {row.tool: row for row in rows}


def print_ratio(title: str, ratios: dict[str, float]) -> None:
    if ratios:
        each = ", ".join(f"{spec} {ratio:.1f}" for spec, ratio in ratios.items())
        print(f"{title}: {geometric_mean(ratios.values()):.1f}x ({each})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crates", nargs="*", default=[*SMALL, WITHOUT_HANGS], metavar="NAME@VERSION")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()

    mutest = build_mutest()
    print("| Crate | Tool | Judged | Seconds | Per second | Peak MB | Build / trace / judge |\n|---|---|--:|--:|--:|--:|---|")
    results = {spec: compare(spec, mutest, not options.no_peers) for spec in options.crates}

    print()
    for ours, peer in [("mutest", "cargo-mutants"), ("mutest --no-doctests", "cargo-gamma")]:
        finished = {spec: rows for spec, rows in results.items() if peer in rows and rows[peer].rate}
        print_ratio(f"Mutants per second against {peer}", {spec: rows[ours].rate / rows[peer].rate for spec, rows in finished.items()})
    small = {spec: rows for spec, rows in results.items() if spec in SMALL}
    print_ratio("A run against cargo test", {spec: rows["mutest"].run.seconds / rows["cargo test"].run.seconds for spec, rows in small.items()})


if __name__ == "__main__":
    main()
