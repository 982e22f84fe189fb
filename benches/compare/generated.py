#!/usr/bin/env python3
"""On generated crates with quick tests: how a run grows with the crate, and what each isolation costs."""

import argparse
import shutil
from pathlib import Path
from statistics import median

from measure import REPOSITORY, WORK, build_mutest, measure_success, read_report

FUNCTIONS_PER_FILE = 50
HARNESS_MANIFEST = f"[lib]\nharness = false\n\n[dev-dependencies]\nmutest = {{ path = '{REPOSITORY}' }}\n"
HARNESS_ROOT = "#[cfg(test)]\n#[macro_use]\nextern crate mutest;\n#[cfg(test)]\nmutest::main!();\n"


def generate(files: int, annotated: bool = False) -> Path:
    folder = WORK / "generated"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "src").mkdir(parents=True)
    manifest = '[package]\nname = "generated"\nedition = "2024"\n\n[workspace]\n\n'
    (folder / "Cargo.toml").write_text(manifest + HARNESS_MANIFEST * annotated)
    declaration = "mutest::mutate_file!(pub mod part{};);\n" if annotated else "pub mod part{};\n"
    (folder / "src/lib.rs").write_text(HARNESS_ROOT * annotated + "".join(map(declaration.format, range(files))))
    for file in range(files):
        functions = (
            f"pub fn price{n}(units: u32) -> u32 {{ if units > {n + 2} {{ units * 3 }} else {{ units + 7 }} }}\n"
            f"#[test]\nfn prices{n}() {{ assert_eq!([price{n}(1), price{n}(99)], [8, 297]); }}\n"
            for n in range(FUNCTIONS_PER_FILE)
        )
        (folder / f"src/part{file}.rs").write_text("".join(functions))
    return folder


def growth(mutest: list[str]) -> None:
    for files in [2, 20]:
        run = measure_success(mutest, generate(files))
        print(f"{files * FUNCTIONS_PER_FILE} functions and tests: {run.seconds:.1f} s, {run.peak_megabytes:.0f} MB", flush=True)


def isolations() -> None:
    folder = generate(4, annotated=True)

    def judging_time(isolation: str) -> int:
        variables = [f"MUTEST_ISOLATION={isolation}", "MUTEST_JOBS=2"]
        measure_success(["env", *variables, "cargo", "test", "--lib", "mutants"], folder)
        return read_report(folder)["mutest"]["milliseconds"]["judge"]

    times = {isolation: median(judging_time(isolation) for _ in range(5)) for isolation in ["process", "fork", "none"]}
    for isolation, time in times.items():
        print(f"Judging with isolation {isolation}: {time} ms, {times['process'] / time:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="a cargo-mutest to measure in place of a new release build")
    growth(build_mutest(parser.parse_args().binary))
    isolations()


if __name__ == "__main__":
    main()
