#!/usr/bin/env python3
"""What one run of a computing test takes under `cargo mutest`, against the same test under `cargo test`."""

import argparse
import re
import shutil
from pathlib import Path

from measure import CARGO_TEST, REPOSITORY, WORK, build_mutest, measure_success, mutants_of, read_report

VALUES = "Vec::from_iter((0..10_000).map(|index| index * 7_919 % 1_000))"
TEXT = '["12*(345-67)+8*9*(10+11)-2026"; 400].join("+")'
# Each with its input, and the function that holds its hottest comparison.
WORKLOADS = {"tight_loop": (VALUES, "tight_loop"), "parser": (TEXT, "operand"), "small_calls": (VALUES, "capped")}
# Nothing is asserted, so that each mutant's run goes to the end.
TEST = """
pub fn before_{name}(number: u8) -> bool {{ number > 5 }}
#[test]
fn runs_{name}() {{
    before_{name}(5);
    let input = {input};
    (0..2_000).for_each(|_| _ = std::hint::black_box({name}(std::hint::black_box(&input))));
}}
"""


def generate() -> Path:
    folder = WORK / "cost"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "src").mkdir(parents=True)
    (folder / "Cargo.toml").write_text('[package]\nname = "cost"\nedition = "2024"\n\n[workspace]\n')
    tests = "".join(TEST.format(name=name, input=input) for name, (input, _) in WORKLOADS.items())
    (folder / "src/lib.rs").write_text((REPOSITORY / "benches/switch/workloads.rs").read_text() + tests)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="a cargo-mutest to measure in place of a new release build")
    folder = generate()
    measure_success([*build_mutest(parser.parse_args().binary), "--operators", "comparison"], folder)
    mutants = mutants_of(read_report(folder))
    print("| Workload | `cargo test` | Mutant in another function | Mutant at the hottest site |\n|---|--:|--:|--:|")
    for name, (_, hottest) in WORKLOADS.items():
        output = measure_success([*CARGO_TEST, "--lib", f"runs_{name}"], folder).output
        plain = float(re.search(r"finished in ([\d.]+)s", output)[1])
        is_boundary = lambda mutant, function: mutant["function"].rsplit("::")[-1] == function and "`>` with `>=`" in mutant["description"]
        times = [next(it["duration"] for it in mutants if is_boundary(it, function)) / 1000 for function in [f"before_{name}", hottest]]
        print(f"| {name} | {plain:.2f} s | " + " | ".join(f"{time / plain:.1f}×" for time in times) + " |")


if __name__ == "__main__":
    main()
