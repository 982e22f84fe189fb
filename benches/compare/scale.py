#!/usr/bin/env python3
"""Runs mutest on a generated crate, and on one with ten times its functions and tests."""

import sys
import tempfile
from pathlib import Path

from measure import measure

FUNCTIONS_PER_FILE = 50


def generate(folder: Path, files: int) -> None:
    (folder / "src").mkdir(parents=True)
    (folder / "Cargo.toml").write_text('[package]\nname = "generated"\nedition = "2024"\n\n[workspace]\n')
    (folder / "src/lib.rs").write_text("".join(f"pub mod part{file};\n" for file in range(files)))
    for file in range(files):
        functions = (
            f"pub fn price{n}(units: u32) -> u32 {{ if units > {n + 2} {{ units * 3 }} else {{ units + 7 }} }}\n"
            f"#[test]\nfn prices{n}() {{ assert_eq!([price{n}(1), price{n}(99)], [8, 297]); }}\n"
            for n in range(FUNCTIONS_PER_FILE)
        )
        (folder / f"src/part{file}.rs").write_text("".join(functions))


def main() -> None:
    binary = sys.argv[1] if len(sys.argv) > 1 else "cargo"
    for files in [2, 20]:
        with tempfile.TemporaryDirectory() as folder:
            generate(Path(folder), files)
            run = measure([binary, "mutest", "--jobs", "2"], Path(folder))
            if run.exit_code != 0:
                raise SystemExit(run.output)
            print(f"{files * FUNCTIONS_PER_FILE} functions and tests: {run.seconds:.1f} s, {run.peak_megabytes:.0f} MB")


if __name__ == "__main__":
    main()
