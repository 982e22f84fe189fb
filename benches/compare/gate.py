#!/usr/bin/env python3
"""`gate` on a one-function change to semver, against `cargo test` after the same edit, with a warm target directory."""

from pathlib import Path
from statistics import median

from measure import CARGO_TEST, build_mutest, measure_success, unpack

# Each rewrites one function and keeps its behaviour.
EDITS = [
    ("src/eval.rs", "fn matches_exact(cmp: &Comparator, ver: &Version) -> bool {"),
    ("src/eval.rs", "fn matches_tilde(cmp: &Comparator, ver: &Version) -> bool {"),
    ("src/eval.rs", "fn matches_caret(cmp: &Comparator, ver: &Version) -> bool {"),
    ("src/parse.rs", "fn wildcard(input: &str) -> Option<(char, &str)> {"),
    ("src/parse.rs", "fn op(input: &str) -> (Op, &str) {"),
]


def git(folder: Path, *arguments: str) -> None:
    measure_success(["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", *arguments], folder)


def edit(folder: Path, path: str, head: str) -> None:
    git(folder, "checkout", ".")
    text = (folder / path).read_text()
    assert head in text, head
    parameter = head.split("(")[1].split(":")[0]
    (folder / path).write_text(text.replace(head, f"{head}\n    let {parameter} = {parameter};"))


def main() -> None:
    gate = [build_mutest()[0], "mutest", "gate", "--since", "HEAD", "--jobs", "2"]
    folder = unpack("semver@1.0.28")
    (folder / ".gitignore").write_text("target\n")
    for arguments in [["init"], ["add", "--all"], ["commit", "--message=Base"]]:
        git(folder, *arguments)
    edit(folder, *EDITS[-1])
    measure_success(CARGO_TEST, folder)
    measure_success(gate, folder)
    for case in ["no verdicts kept", "verdicts kept"]:
        plain, ours = [], []
        for path, head in EDITS:
            edit(folder, path, head)
            if case == "no verdicts kept":
                (folder / "target/mutest-base/verdicts.json").unlink()
            else:
                measure_success(gate, folder)
                (folder / path).write_text((folder / path).read_text().replace(head, f"{head}\n    let _ = ();"))
            plain.append(measure_success(CARGO_TEST, folder).seconds)
            ours.append(measure_success(gate, folder).seconds)
        plain, ours = median(plain), median(ours)
        print(f"semver gate, {case}: {ours:.2f} s against {plain:.2f} s, {ours / plain:.1f}x", flush=True)


if __name__ == "__main__":
    main()
