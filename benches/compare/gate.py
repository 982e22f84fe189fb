#!/usr/bin/env python3
"""`gate` and `compare` on a one-function change, against `cargo test` after the same edit, with a warm target directory."""

import argparse
import shutil
from pathlib import Path
from statistics import median

from measure import CARGO_TEST, WORK, build_mutest, git, measure, measure_success, unpack

# Each is a file, and the start of a function in it.
SEMVER = [
    ("src/eval.rs", "fn matches_exact("),
    ("src/eval.rs", "fn matches_tilde("),
    ("src/eval.rs", "fn matches_caret("),
    ("src/parse.rs", "fn wildcard("),
    ("src/parse.rs", "fn op("),
]


def edit(folder: Path, path: str, head: str, statement: str) -> None:
    """Changes the function, and keeps its behaviour."""
    git(folder, "checkout", ".")
    text = (folder / path).read_text()
    body = text.index("{\n", text.index(head)) + 2
    (folder / path).write_text(f"{text[:body]}    {statement}\n{text[body:]}")


def run(name: str, folder: Path, functions: list[tuple[str, str]], binary: str) -> None:
    (folder / ".gitignore").write_text("target\n")
    for arguments in [["init"], ["add", "--all"], ["commit", "--allow-empty", "--message=Base"]]:
        git(folder, *arguments)
    gate, compare = ([binary, "mutest", command, "--since", "HEAD"] for command in ["gate", "compare"])
    edit(folder, *functions[-1], "let () = ();")
    measure_success(CARGO_TEST, folder)
    measure_success(gate, folder)
    times: dict[str, list[float]] = {"cargo test": [], "gate": [], "gate, verdicts kept": [], "compare": []}
    for function in functions:
        (folder / "target/mutest-base/verdicts.json").unlink()
        edit(folder, *function, "let _ = ();")
        times["cargo test"].append(measure_success(CARGO_TEST, folder).seconds)
        times["gate"].append(measure_success(gate, folder).seconds)
        edit(folder, *function, "let _ = [()];")
        times["gate, verdicts kept"].append(measure_success(gate, folder).seconds)
        edit(folder, *function, "let _ = ((),);")
        times["compare"].append(measure(compare, folder).seconds)
    for command, seconds in times.items():
        print(f"{name}, {command}: {median(seconds):.2f} s, {median(seconds) / median(times['cargo test']):.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="use this cargo-mutest in place of a new build")
    parser.add_argument("--workspace", type=Path, help="measure a copy of this workspace in place of semver")
    parser.add_argument("functions", nargs="*", metavar="FILE:NAME", help="the functions to edit in that workspace")
    options = parser.parse_args()
    binary = build_mutest(options.binary)[0]
    if not options.workspace:
        return run("semver", unpack("semver@1.0.28"), SEMVER, binary)
    copy = WORK / "workspace"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(options.workspace, copy, ignore=shutil.ignore_patterns("target", ".git"))
    functions = [(path, f"fn {name}(") for path, name in (function.split(":") for function in options.functions)]
    run(options.workspace.name, copy, functions, binary)


if __name__ == "__main__":
    main()
