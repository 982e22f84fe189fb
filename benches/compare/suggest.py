#!/usr/bin/env python3
"""What `suggest --write` does for the survivors of published crates. Prints a table."""

import argparse
import json
import os
import shutil
from pathlib import Path

from measure import build_mutest, measure_success, mutants_of, read_report, unpack

CRATES = """strsim@0.11.1 shlex@2.0.1 semver@1.0.28 fixedbitset@0.5.9 humantime@2.4.0 bytesize@2.7.0 textwrap@0.16.4
    indexmap@2.15.0/4 regex-syntax@0.8.12/12 rustc-demangle@0.1.28/12 fastrand@2.5.0/24""".split()
HEADINGS = ["Crate", "Undetected before", "After", "Killed", "Tests added", "Tries", "Search", "CPU time", "Verified"]


def undetected(report: dict) -> set[str]:
    return {mutant["id"] for mutant in mutants_of(report) if mutant["status"] in ["Survived", "NoCoverage"]}


def verify(mutest: list[str], folder: Path, report: dict, ids: set[str], sample: int) -> int:
    """Checks these mutants' verdicts by rebuilding, and gives how many. A difference ends the script."""
    for file in report["files"].values():
        file["mutants"] = [mutant for mutant in file["mutants"] if mutant["id"] in ids]
    (folder / "target/new-kills.json").write_text(json.dumps(report))
    if sample := min(sample, len(ids)):
        measure_success([*mutest, "verify", "--report", "target/new-kills.json", "--sample", str(sample)], folder)
    return sample


def processor_seconds() -> float:
    return os.times().children_user + os.times().children_system


def row(spec: str, run: list[str], flags: list[str], sample: int) -> list:
    spec, _, shards = spec.partition("/")
    folder, mutest = unpack(spec), run[:2]
    run = [*run, *["--shard", f"1/{shards}"] * bool(shards)]
    measure_success(run, folder)
    shutil.copy(folder / "target/mutest/report.json", folder / "target/before.json")
    before = undetected(read_report(folder))
    started = processor_seconds()
    search = measure_success([*mutest, "suggest", "--write", "--json", "--jobs", "2", *flags], folder)
    seconds = processor_seconds() - started
    found = next(json.loads(line) for line in search.output.splitlines() if line.startswith('{"formatVersion"'))
    measure_success(run, folder)
    report = read_report(folder)
    after = undetected(report)
    if unproven := after & {id for test in found["tests"] for id in test["kills"]}:
        raise SystemExit(f"{spec}: the added tests do not kill {unproven}")
    return [
        spec.replace("@", " ") + f", shard 1/{shards}" * bool(shards),
        len(before),
        len(after),
        f"{len(before - after) / len(before):.0%}",
        len(found["tests"]),
        f"{found['tries']:,}",
        f"{found['searchMilliseconds'] / 1000:.0f} s",
        f"{seconds:.0f} s",
        verify(mutest, folder, report, before - after, sample),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crates", nargs="*", default=CRATES, metavar="NAME@VERSION[/SHARDS]")
    parser.add_argument("--binary", type=Path, help="a cargo-mutest to use in place of a new build")
    parser.add_argument("--time", help="passed to suggest")
    parser.add_argument("--tries", help="passed to suggest")
    parser.add_argument("--verify", type=int, default=20, metavar="N", help="how many new kills to check by rebuilding")
    options = parser.parse_args()
    flags = [f"--{name}={value}" for name in ["time", "tries"] if (value := getattr(options, name))]
    run = build_mutest(options.binary)
    print("|", " | ".join(HEADINGS), "|\n" + "|---" * len(HEADINGS) + "|")
    for spec in options.crates:
        print("|", " | ".join(map(str, row(spec, run, flags, options.verify))), "|", flush=True)


if __name__ == "__main__":
    main()
