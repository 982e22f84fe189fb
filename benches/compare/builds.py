#!/usr/bin/env python3
"""On published crates: what the instrumented build costs, and one mutant judged again after a test is added."""

from pathlib import Path
from statistics import median

from measure import CARGO_TEST, SMALL, build_mutest, measure_success, mutants_of, read_report, unpack

EDITS = 5
STILL_SURVIVES = 2


def compare_builds(spec: str, mutest: list[str]) -> None:
    plain = measure_success([*CARGO_TEST, "--tests", "--no-run"], unpack(spec)).seconds
    folder = unpack(spec)
    measure_success([*mutest, "--no-doctests", "--shard", "1/50"], folder)
    instrumented = read_report(folder)["mutest"]["milliseconds"]["build"] / 1000
    print(f"{spec} cold build: {instrumented:.2f} s against {plain:.2f} s, {instrumented / plain:.1f}x", flush=True)


def add_test(folder: Path, number: int) -> None:
    with open(folder / "src/lib.rs", "a") as root:
        root.write(f"\n#[test]\nfn added{number}() {{ assert!(\"{number}\".parse::<u8>().is_ok()); }}\n")


def compare_edits(spec: str, mutest: list[str]) -> None:
    folder = unpack(spec)
    measure_success(CARGO_TEST, folder)
    measure_success(mutest, folder)
    survivor = next(mutant["id"] for mutant in mutants_of(read_report(folder)) if mutant["status"] == "Survived")
    plain, ours = [], []
    for number in range(EDITS):
        add_test(folder, number)
        plain.append(measure_success(CARGO_TEST, folder).seconds)
        ours.append(measure_success([*mutest, "--mutant", survivor], folder, STILL_SURVIVES).seconds)
    plain, ours = median(plain), median(ours)
    print(f"{spec} after an edit: {ours:.2f} s against {plain:.2f} s, {ours / plain:.1f}x", flush=True)


if __name__ == "__main__":
    command = build_mutest()
    for crate in SMALL:
        compare_builds(crate, command)
        compare_edits(crate, command)
