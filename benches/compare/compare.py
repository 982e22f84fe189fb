#!/usr/bin/env python3
"""Runs mutest and its peers side by side on light and heavy test suites, each from a cold target directory."""

import argparse
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from measure import CARGO_TEST, SMALL, WORK, Measurement, build_mutest, measure, measure_success, mutants_of, read_report, unpack

OWN_CRATE = "heavy-suite"
HEAVY = [OWN_CRATE, "rustc-demangle@0.1.28/12", "fastrand@2.5.0/24"]
TOOLS = ["cargo-test", "mutest", "mutest-no-doctests", "cargo-mutants", "cargo-gamma"]
JUDGED = {"Killed", "Timeout", "Survived", "NoCoverage"}


@dataclass(frozen=True)
class Crate:
    spec: str
    shards: int

    @staticmethod
    def named(name: str) -> "Crate":
        known = {re.split("[@/]", it)[0]: it for it in [*HEAVY, *SMALL]}
        spec, _, shards = known.get(name, name).partition("/")
        return Crate(spec, int(shards or 1))

    def __str__(self) -> str:
        return self.spec.replace("@", " ") + f", shard 1/{self.shards}" * (self.shards > 1)

    def fresh_copy(self) -> Path:
        if self.spec != OWN_CRATE:
            return unpack(self.spec)
        folder = WORK / "crates" / OWN_CRATE
        shutil.rmtree(folder, ignore_errors=True)
        return shutil.copytree(Path(__file__).with_name(OWN_CRATE), folder)


@dataclass
class Row:
    run: Measurement
    judged: int = 0
    remark: str = ""

    @property
    def rate(self) -> float:
        return self.judged / self.run.seconds


def run_mutest(crate: Crate, command: list[str]) -> Row:
    folder = crate.fresh_copy()
    run = measure_success([*command, *["--shard", f"1/{crate.shards}"] * (crate.shards > 1)], folder)
    report = read_report(folder)
    times = report["mutest"]["milliseconds"]
    split = " / ".join(f"{times[part] / 1000:.1f}" for part in ["build", "trace", "judge"])
    return Row(run, sum(mutant["status"] in JUDGED for mutant in mutants_of(report)), split)


def run_cargo_mutants(crate: Crate, limit: float) -> Row:
    """It lists each mutant as it finishes it, so a run that is stopped still has a rate."""
    folder = crate.fresh_copy()
    # It counts shards from 0, and deals mutants out as mutest does only when told to.
    shard = ["--shard", f"0/{crate.shards}", "--sharding", "round-robin"] * (crate.shards > 1)
    run = measure(["cargo", "mutants", "-j2", *shard], folder, limit)
    lists = [folder / f"mutants.out/{outcome}.txt" for outcome in ["caught", "missed", "timeout"]]
    return peer_row(run, sum(len(path.read_text().splitlines()) for path in lists if path.exists()), limit)


def run_cargo_gamma(crate: Crate, limit: float) -> Row:
    """It runs on the whole crate, and gives counts only at its end."""
    run = measure("cargo gamma run --no-relaunch --memory off --jobs 2".split(), crate.fresh_copy(), limit)
    summaries = [line for line in run.output.splitlines() if re.search(r"\d+ killed", line)]
    counts = re.findall(r"(\d+) (?:killed|survived|timed out|out of memory|uncovered)", "".join(summaries[-1:]))
    return peer_row(run, sum(map(int, counts)), limit)


def peer_row(run: Measurement, judged: int, limit: float) -> Row:
    if run.seconds >= limit:
        return Row(run, judged, "stopped")
    return Row(run, judged, "" if judged else "failed: " + " ".join(run.output.strip().splitlines()[-1:]))


def compare(crate: Crate, tools: list[str], mutest: list[str], peer_limit: float) -> dict[str, Row]:
    runners = {
        "cargo-test": lambda: Row(measure_success(CARGO_TEST, crate.fresh_copy())),
        "mutest": lambda: run_mutest(crate, mutest),
        "mutest-no-doctests": lambda: run_mutest(crate, [*mutest, "--no-doctests"]),
        "cargo-mutants": lambda: run_cargo_mutants(crate, peer_limit),
        "cargo-gamma": lambda: run_cargo_gamma(crate, peer_limit),
    }
    rows = {}
    for tool in tools:
        row = rows[tool] = runners[tool]()
        judged, rate = (row.judged, f"{row.rate:.2f}") if row.judged else ("", "")
        cells = [crate, tool, judged, f"{row.run.seconds:.1f}", rate, f"{row.run.peak_megabytes:.0f}", row.remark]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    return rows


def print_ratios(title: str, ratios: dict[Crate, float]) -> None:
    for crate, ratio in ratios.items():
        print(f"{title}, on {crate}: {ratio:.1f}x")
    light = {crate.spec: ratio for crate, ratio in ratios.items() if crate.spec in SMALL}
    if len(light) > 1:
        print(f"{title}, as a geometric mean on {', '.join(light)}: {geometric_mean(light.values()):.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    crates = "the name of a default crate, or NAME@VERSION, with /N for the first of N shards"
    parser.add_argument("crates", nargs="*", default=[*HEAVY, *SMALL], metavar="CRATE", help=crates)
    parser.add_argument("--tools", default="mutest,cargo-mutants", help=f"any of {','.join(TOOLS)}")
    parser.add_argument("--peer-limit", type=float, default=600, metavar="SECONDS", help="when to stop a peer")
    parser.add_argument("--binary", type=Path, help="a cargo-mutest to measure in place of a new release build")
    options = parser.parse_args()
    tools = options.tools.split(",")
    if unknown := set(tools) - set(TOOLS):
        parser.error(f"unknown tool {', '.join(unknown)}; there are {', '.join(TOOLS)}")

    mutest = build_mutest(options.binary) if any(tool.startswith("mutest") for tool in tools) else []
    print("| Crate | Tool | Judged | Seconds | Per second | Peak MB | Build / trace / judge |\n|---|---|--:|--:|--:|--:|---|")
    results = {crate: compare(crate, tools, mutest, options.peer_limit) for crate in map(Crate.named, options.crates)}

    print()
    for ours, peer in [("mutest", "cargo-mutants"), ("mutest-no-doctests", "cargo-gamma")]:
        if {ours, peer} <= set(tools):
            ratios = {crate: rows[ours].rate / rows[peer].rate for crate, rows in results.items() if rows[peer].judged}
            print_ratios(f"Mutants per second against {peer}", ratios)
    if {"mutest", "cargo-test"} <= set(tools):
        ratios = {crate: rows["mutest"].run.seconds / rows["cargo-test"].run.seconds for crate, rows in results.items()}
        print_ratios("A run against cargo test", ratios)


if __name__ == "__main__":
    main()
