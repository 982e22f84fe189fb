#!/usr/bin/env python3
"""Runs mutest and its peers side by side, on libraries or on applications, from a cold or a warm target directory."""

import argparse
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from measure import CARGO_TEST, SMALL, Measurement, build_mutest, fresh_copy, measure, measure_success, mutants_of, read_report

HEAVY = ["heavy-suite", "rustc-demangle@0.1.28/12", "fastrand@2.5.0/24"]
APPLICATIONS = [
    "order-service:crates/domain/src/pricing.rs",
    "order-service",
    "ripgrep@15.2.0/20",  # Its tests start its binary.
    "hexyl@0.16.0",  # So do these.
    "url@2.5.9/4",
]
GROUPS = {"libraries": [*HEAVY, *SMALL], "applications": APPLICATIONS}
STARTS = ["cold", "warm"]
TOOLS = ["cargo-test", "mutest", "mutest-no-doctests", "cargo-mutants", "cargo-mutants-in-place", "cargo-gamma"]
RIVALS = [("mutest", "cargo-mutants"), ("mutest", "cargo-mutants-in-place"), ("mutest-no-doctests", "cargo-gamma")]
JUDGED = {"Killed", "Timeout", "Survived", "NoCoverage"}


@dataclass(frozen=True)
class Crate:
    spec: str
    shards: int
    file: str

    @staticmethod
    def named(name: str) -> "Crate":
        known = {re.split("[@/]", it)[0]: it for group in GROUPS.values() for it in group if ":" not in it}
        whole, _, file = known.get(name, name).partition(":")
        spec, _, shards = whole.partition("/")
        return Crate(spec, int(shards or 1), file)

    def __str__(self) -> str:
        parts = [self.spec.replace("@", " "), Path(self.file).name, f"shard 1/{self.shards}" * (self.shards > 1)]
        return ", ".join(filter(None, parts))

    def copies(self, start: str) -> Iterator[Path]:
        """Gives the same state again and again. A warm one is what `cargo test` leaves, and at the same path."""
        folder = fresh_copy(self.spec)
        if start == "warm":
            measure_success(CARGO_TEST, folder)
        saved = folder.with_name(f"{folder.name}.saved")
        shutil.rmtree(saved, ignore_errors=True)
        shutil.copytree(folder, saved, symlinks=True)
        try:
            while True:
                yield folder
                shutil.rmtree(folder)
                shutil.copytree(saved, folder, symlinks=True)
        finally:
            shutil.rmtree(saved)


@dataclass
class Row:
    run: Measurement
    judged: int = 0
    remark: str = ""

    @property
    def rate(self) -> float:
        return self.judged / self.run.seconds


def run_mutest(crate: Crate, folder: Path, command: list[str]) -> Row:
    shard = ["--shard", f"1/{crate.shards}"] * (crate.shards > 1)
    run = measure_success([*command, *shard, *[crate.file] * bool(crate.file)], folder)
    report = read_report(folder)
    times = report["mutest"]["milliseconds"]
    split = " / ".join(f"{times[part] / 1000:.1f}" for part in ["build", "trace", "judge"])
    return Row(run, sum(mutant["status"] in JUDGED for mutant in mutants_of(report)), split)


def run_cargo_mutants(crate: Crate, folder: Path, mode: str, limit: float) -> Row:
    """It lists each mutant as it finishes it, so a run that is stopped still has a rate."""
    # It counts shards from 0, and deals mutants out as mutest does only when told to.
    shard = ["--shard", f"0/{crate.shards}", "--sharding", "round-robin"] * (crate.shards > 1)
    file = ["--file", crate.file] * bool(crate.file)
    run = measure(["cargo", "mutants", mode, *shard, *file], folder, limit)
    lists = [folder / f"mutants.out/{outcome}.txt" for outcome in ["caught", "missed", "timeout"]]
    return peer_row(run, sum(len(path.read_text().splitlines()) for path in lists if path.exists()), limit)


def run_cargo_gamma(folder: Path, limit: float) -> Row:
    """It runs on the whole crate, and gives counts only at its end."""
    run = measure("cargo gamma run --no-relaunch --memory off --jobs 2".split(), folder, limit)
    summaries = [line for line in run.output.splitlines() if re.search(r"\d+ killed", line)]
    counts = re.findall(r"(\d+) (?:killed|survived|timed out|out of memory|uncovered)", "".join(summaries[-1:]))
    return peer_row(run, sum(map(int, counts)), limit)


def peer_row(run: Measurement, judged: int, limit: float) -> Row:
    if run.seconds >= limit:
        return Row(run, judged, "stopped")
    return Row(run, judged, "" if judged else "failed: " + " ".join(run.output.strip().splitlines()[-1:]))


def compare(crate: Crate, start: str, tools: list[str], mutest: list[str], peer_limit: float) -> dict[str, Row]:
    runners = {
        "cargo-test": lambda folder: Row(measure_success(CARGO_TEST, folder)),
        "mutest": lambda folder: run_mutest(crate, folder, mutest),
        "mutest-no-doctests": lambda folder: run_mutest(crate, folder, [*mutest, "--no-doctests"]),
        "cargo-mutants": lambda folder: run_cargo_mutants(crate, folder, "-j2", peer_limit),
        "cargo-mutants-in-place": lambda folder: run_cargo_mutants(crate, folder, "--in-place", peer_limit),
        "cargo-gamma": lambda folder: run_cargo_gamma(folder, peer_limit),
    }
    rows = {}
    for tool, folder in zip(tools, crate.copies(start)):
        row = rows[tool] = runners[tool](folder)
        judged, rate = (row.judged, f"{row.rate:.2f}") if row.judged else ("", "")
        cells = [crate, start, tool, judged, f"{row.run.seconds:.1f}", rate, f"{row.run.peak_megabytes:.0f}", row.remark]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    return rows


def print_ratios(title: str, ratios: dict[Crate, float]) -> None:
    for crate, ratio in ratios.items():
        print(f"{title}, on {crate}: {ratio:.1f}x")
    light = {crate.spec: ratio for crate, ratio in ratios.items() if crate.spec in SMALL}
    if len(light) > 1:
        print(f"{title}, as a geometric mean on {', '.join(light)}: {geometric_mean(light.values()):.1f}x")


def print_summary(start: str, tools: list[str], results: dict[Crate, dict[str, Row]]) -> None:
    for ours, peer in RIVALS:
        if {ours, peer} <= set(tools):
            ratios = {crate: rows[ours].rate / rows[peer].rate for crate, rows in results.items() if rows[peer].judged}
            print_ratios(f"Mutants per second against {peer}, {start}", ratios)
    if {"mutest", "cargo-test"} <= set(tools):
        ratios = {crate: rows["mutest"].run.seconds / rows["cargo-test"].run.seconds for crate, rows in results.items()}
        print_ratios(f"A run against cargo test, {start}", ratios)


def some_of(known: list[str]):
    def parse(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(known):
            raise argparse.ArgumentTypeError(f"there is no {', '.join(unknown)}; choose from {', '.join(known)}")
        return text.split(",")

    return parse


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    crates = f"{' or '.join(GROUPS)}, the name of one of those, or NAME@VERSION, with /N for the first of N shards or :FILE"
    parser.add_argument("crates", nargs="*", default=["libraries"], metavar="CRATE", help=crates)
    parser.add_argument("--tools", type=some_of(TOOLS), default="mutest,cargo-mutants", help=f"any of {','.join(TOOLS)}")
    parser.add_argument("--starts", type=some_of(STARTS), default="cold", help="cold, warm (after `cargo test`), or both")
    parser.add_argument("--peer-limit", type=float, default=600, metavar="SECONDS", help="when to stop a peer")
    parser.add_argument("--binary", type=Path, help="a cargo-mutest to measure in place of a new release build")
    options = parser.parse_args()
    tools = options.tools
    crates = [Crate.named(name) for given in options.crates for name in GROUPS.get(given, [given])]

    mutest = build_mutest(options.binary) if any(tool.startswith("mutest") for tool in tools) else []
    print("| Crate | Start | Tool | Judged | Seconds | Per second | Peak MB | Build / trace / judge |")
    print("|---|---|---|--:|--:|--:|--:|---|")
    results = {}
    for start in options.starts:
        results[start] = {crate: compare(crate, start, tools, mutest, options.peer_limit) for crate in crates}

    print()
    for start, rows in results.items():
        print_summary(start, tools, rows)


if __name__ == "__main__":
    main()
