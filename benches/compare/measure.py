"""What the benchmarks share: fresh crates, a release build of mutest, and what one command costs."""

import json
import os
import resource
import shutil
import signal
import subprocess
import tarfile
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

# For each process. It is what mutest allows a test by default.
MEMORY_CAP = 2 << 30
REPOSITORY = Path(__file__).resolve().parents[2]
WORK = Path(tempfile.gettempdir()) / "mutest-compare"
CARGO_TEST = ["cargo", "test", "--jobs", "2"]
SMALL = ["shlex@2.0.1", "strsim@0.11.1", "semver@1.0.28"]


@dataclass
class Measurement:
    seconds: float
    peak_megabytes: float
    exit_code: int
    output: str


def build_mutest(binary: Path | None = None) -> list[str]:
    """Gives the command that runs it with its defaults. A given binary takes the place of a new build."""
    target = WORK / "target"
    if not binary:
        subprocess.run(["cargo", "build", "--release", "-p", "mutest-runner", "--target-dir", target], cwd=REPOSITORY, check=True)
    return [str((binary or target / "release/cargo-mutest").resolve()), "mutest", "run"]


def read_report(folder: Path) -> dict:
    """The command and the harness write to different depths, and a folder holds only one of them."""
    return json.loads(next(folder.glob("target/mutest/**/report.json")).read_text())


def mutants_of(report: dict) -> list[dict]:
    return [mutant for file in report["files"].values() for mutant in file["mutants"]]


def unpack(spec: str) -> Path:
    """Gives a fresh copy of a published crate, with its dependencies downloaded."""
    into = WORK / "crates"
    folder = into / spec.replace("@", "-")
    shutil.rmtree(folder, ignore_errors=True)
    into.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cargo", "info", "--quiet", spec], cwd=into, check=True, stdout=subprocess.DEVNULL)
    cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    with tarfile.open(next(cargo_home.glob(f"registry/cache/*/{folder.name}.crate"))) as archive:
        archive.extractall(into, filter="data")
    with open(folder / "Cargo.toml", "a") as manifest:
        manifest.write("\n[workspace]\n")
    subprocess.run(["cargo", "fetch", "--quiet"], cwd=folder, check=True)
    return folder


def fresh_copy(spec: str) -> Path:
    """Gives a published crate for NAME@VERSION, and otherwise the project of that name beside this file."""
    if "@" in spec:
        return unpack(spec)
    folder = WORK / "crates" / spec
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(Path(__file__).with_name(spec), folder, ignore=shutil.ignore_patterns("target"))
    subprocess.run(["cargo", "fetch", "--quiet"], cwd=folder, check=True)
    return folder


def limit_resources() -> None:
    """Every tool gets the same two cores and the same memory."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def measure(command: list[str], folder: Path, time_limit: float = 1200) -> Measurement:
    """Peak memory is that of the largest single process, which is often the compiler."""
    environment = {**os.environ, "RUST_BACKTRACE": "0", "NO_COLOR": "1"}
    environment.pop("CARGO_TARGET_DIR", None)
    started = time.monotonic()
    child = subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        preexec_fn=limit_resources,
    )
    alarm = threading.Timer(time_limit, os.killpg, (child.pid, signal.SIGTERM))
    alarm.start()
    output = child.stdout.read().decode(errors="replace")
    _, status, usage = os.wait4(child.pid, 0)
    alarm.cancel()
    seconds = time.monotonic() - started
    return Measurement(seconds, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), output)


def measure_success(command: list[str], folder: Path, exit_code: int = 0) -> Measurement:
    run = measure(command, folder)
    if run.exit_code != exit_code:
        raise SystemExit(run.output)
    return run


def git(folder: Path, *arguments: str) -> None:
    measure_success(["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", *arguments], folder)
