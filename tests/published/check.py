#!/usr/bin/env python3
"""Tries mutest on published crates, in both ways of running, and checks some verdicts by rebuilding.

Each crate's result is kept in FOLDER/results, so a stopped check goes on where it was.
Delete a result to try that crate again. The exit code is 1 if any crate shows a fault.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
SECONDS_PER_COMMAND = 1800
# Benchmarks and examples are not run, and take longer to build than the crates do.
UNUSED_TABLES = re.compile(r"^\[(\[bench\]|\[example\]|.*dev-dependencies\.(criterion|bencher))\]\n(?:(?!\[).*\n)*", re.M)


class Fault(Exception):
    """Its arguments are the kind of fault, and the output that shows it."""


class Trial:
    def __init__(self, crate, options):
        self.options = options
        self.package = options.folder / "crates" / crate.replace("@", "-")
        self.log = options.folder / "results" / f"{crate}.log"
        self.log.write_text("")
        # Runs of the command in one target directory take turns.
        self.target = f"target-{threading.current_thread().name}"
        self.unpack(crate)

    def run(self, *command, folder=None, **variables):
        shared = {"CARGO_TARGET_DIR": self.options.folder / self.target, "MUTEST_JOBS": 1}
        shared |= {"CARGO_PROFILE_DEV_DEBUG": "false", "CARGO_INCREMENTAL": 0}
        environment = os.environ | {name: str(value) for name, value in (shared | variables).items()}
        command = ["timeout", str(SECONDS_PER_COMMAND), *map(str, command)]
        done = subprocess.run(
            command, cwd=folder or self.package, env=environment, capture_output=True, text=True, errors="replace"
        )
        with self.log.open("a") as log:
            log.write(f"$ {' '.join(command)}\n{done.stdout}{done.stderr}exit {done.returncode}\n\n")
        return done

    def mutest(self, *arguments):
        return self.run(self.options.binary, *arguments)

    def unpack(self, crate):
        self.run("cargo", "info", "--quiet", crate, folder=self.options.folder).check_returncode()
        home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        shutil.rmtree(self.package, ignore_errors=True)
        with tarfile.open(next(home.glob(f"registry/cache/*/{self.package.name}.crate"))) as archive:
            archive.extractall(self.package.parent, filter="data")
        # Cargo must not take these files for older than what it built from an earlier, edited copy.
        for file in self.package.rglob("*"):
            file.touch()
        for folder in ["benches", "examples"]:
            shutil.rmtree(self.package / folder, ignore_errors=True)
        # With mutest's own lock file, every crate shares one build of the harness.
        shutil.copy(REPOSITORY / "Cargo.lock", self.package)
        manifest = self.package / "Cargo.toml"
        text = UNUSED_TABLES.sub("", manifest.read_text() + "\n")
        manifest.write_text(text if "\n[workspace" in text else text + "[workspace]\n")

    def by_command(self, mutants):
        shards = max(1, len(mutants) // self.options.mutants)
        out = self.package.with_name(self.package.name + ".command")
        doctests = [] if self.options.doctests else ["--no-doctests"]
        done = self.mutest("--shard", f"1/{shards}", "--out", out, *doctests)
        if done.returncode == 4 and doctests:
            # It may have no other tests.
            done = self.mutest("--shard", f"1/{shards}", "--out", out)
        if done.returncode != 0:
            if self.run("cargo", "test").returncode != 0:
                raise Fault("own tests fail", done)
            raise Fault("changed behaviour" if done.returncode == 4 else "broken build", done)
        return self.checked(out, done)

    def by_attribute(self, mutants):
        """None for a library without unit tests, as the harness then has nothing to judge by."""
        plain = self.run("cargo", "test", "--lib")
        if not passed_tests(plain):
            return None
        self.target = "target"
        with (self.package / "Cargo.toml").open("a") as manifest:
            manifest.write(f"[dev-dependencies.mutest]\npath = {json.dumps(str(REPOSITORY))}\n")
        if (done := self.mutest("init")).returncode != 0:
            raise Fault("broken build", done)
        out = self.package.with_name(self.package.name + ".attribute")
        shutil.rmtree(out, ignore_errors=True)
        functions = some_functions(mutants, self.options.mutants)
        # `init` sets `opt_in` where it sees no test, as when a build script writes them.
        done = self.run("cargo", "test", "--lib", MUTEST_FUNCTION=functions, MUTEST_OUT=out, MUTEST_OPT_IN="false")
        if not passed_tests(done):
            raise Fault("broken build", done)
        if passed_tests(done) - {"mutants"} != passed_tests(plain):
            raise Fault("changed behaviour", done)
        if "there are no mutants" in done.stdout:
            # The attribute leaves a `const fn` as it is. The build and the tests were still checked.
            return {"judged": 0, "verified": 0}
        if done.returncode != 0:
            raise Fault("failed run", done)
        return self.checked(out, done)

    def checked(self, out, run):
        report = json.loads((out / "report.json").read_text())
        if report["mutest"]["rollbacks"]:
            raise Fault("rollback", run)
        statuses = [mutant["status"] for file in report["files"].values() for mutant in file["mutants"]]
        done = self.mutest("verify", "--report", out / "report.json", "--sample", self.options.sample)
        if done.returncode != 0:
            raise Fault("wrong verdict" if done.returncode == 2 else "failed check", done)
        # Only the command can ask the compiler.
        if "did not compile" in done.stdout and out.suffix == ".command":
            raise Fault("scored an edit that does not compile", done)
        agreeing = int(re.search(r"(\d+) agree", done.stdout)[1])
        return {"judged": sum(status != "Ignored" for status in statuses), "verified": agreeing}

    def results(self):
        mutants, results = json.loads(self.mutest("list", "--json").stdout or "[]"), {}
        for way, attempt in [("command", self.by_command), ("attribute", self.by_attribute)]:
            try:
                results[way] = attempt(mutants)
            except Fault as fault:
                kind, done = fault.args
                results[way] = {"fault": kind, "output": (done.stdout + done.stderr)[-2000:]}
        return {"mutants": len(mutants)} | results


def passed_tests(run):
    return set(re.findall(r"^test (\S+)(?: - should panic)? +\.\.\. ok$", run.stdout, re.M))


def some_functions(mutants, wanted):
    """A pattern for functions that have about that many mutants. Ids are hashes, so the choice is even."""
    sizes, chosen = Counter(mutant["function"] for mutant in mutants), []
    for function in dict.fromkeys(mutant["function"] for mutant in sorted(mutants, key=lambda it: it["id"])):
        if sum(sizes[name] for name in chosen) < wanted and sizes[function] <= 4 * wanted:
            chosen.append(function)
    literal = lambda name: re.sub(r"[][\\.+*?()|{}^$]", r"\\\g<0>", name)
    return "^(" + "|".join(map(literal, chosen or list(sizes)[:1])) + ")$"


def summarise(results):
    faults = 0
    for way in ["command", "attribute"]:
        tried = {crate: result[way] for crate, result in results.items() if result[way]}
        total = lambda key: sum(result.get(key, 0) for result in tried.values())
        failed = {crate: result["fault"] for crate, result in tried.items() if "fault" in result}
        compiled = sum(results[crate]["mutants"] for crate in tried)
        print(
            f"{way}: {len(tried)} crates with {compiled} mutants, {total('judged')} judged, "
            f"{total('verified')} confirmed by a rebuild, faults: {failed or 'none'}"
        )
        faults += len(failed)
    return faults


def result_of(crate, options):
    stored = options.folder / "results" / f"{crate}.json"
    if not stored.exists() and not options.summary:
        result = Trial(crate, options).results()
        stored.write_text(json.dumps(result, indent=1))
        ways = {way: result[way] and result[way].get("fault", "ok") for way in ["command", "attribute"]}
        print(crate, ways, flush=True)
    return json.loads(stored.read_text()) if stored.exists() else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda path: Path(path).resolve(), help="cargo-mutest")
    parser.add_argument("folder", type=lambda path: Path(path).resolve(), help="outside any workspace")
    parser.add_argument("crates", nargs="*", help="NAME@VERSION [default: those of crates.txt]")
    parser.add_argument("--mutants", type=int, default=10, help="about how many to judge, per crate and way")
    parser.add_argument("--sample", type=int, default=2, help="how many of those to check by rebuilding")
    parser.add_argument("--doctests", action="store_true", help="run them even where there are other tests")
    parser.add_argument("--jobs", type=int, default=1, help="how many crates to try at a time")
    parser.add_argument("--summary", action="store_true", help="only sum up the results so far")
    options = parser.parse_intermixed_args()
    (options.folder / "results").mkdir(parents=True, exist_ok=True)
    crates = options.crates or (HERE / "crates.txt").read_text().split()
    with ThreadPoolExecutor(options.jobs, "job") as pool:
        results = zip(crates, pool.map(lambda crate: result_of(crate, options), crates))
        results = {crate: result for crate, result in results if result}
    sys.exit(1 if summarise(results) else 0)


if __name__ == "__main__":
    main()
