//! The cases of `tests/cases/safety`: a mutant harms nothing, and no fault becomes a verdict.

mod faults;
mod harm;
mod kernels;
mod postgres;
mod services;

use crate::support::{Outcome, Project};
use std::{ops::Deref, path::PathBuf, process::Command};

fn case(name: &str) -> Project {
    Project::case(&format!("safety/{name}"))
}

/// It shows that the run judged at all.
#[track_caller]
fn assert_double_is_killed(project: &Project) {
    assert_eq!(project.report().mutant("x * 2", "x + 2").status, "Killed");
}

/// Stands for the user's home and the system's temporary folder.
struct Playground(Project);

impl Deref for Playground {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Playground {
    fn new() -> Self {
        let playground = Self(Project::empty());
        playground.write("throw-away", "");
        playground.write("home/thesis.txt", "thesis");
        for folder in ["home/cache", "tmp"] {
            std::fs::create_dir(playground.path(folder)).unwrap();
        }
        playground
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    fn mutest_command(&self, project: &Project, arguments: &[&str]) -> Command {
        let mut command = project.mutest_command(arguments);
        command.env("PLAYGROUND", &self.root).env("TMPDIR", self.path("tmp"));
        command
    }

    fn mutest(&self, project: &Project, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.mutest_command(project, arguments))
    }
}

/// Runs a script with `$SMALL` on a disk of this size, which only the script sees. `$MUTEST` is the command.
fn with_small_disk(project: &Project, size: &str, script: &str) -> Outcome {
    let small = tempfile::tempdir().unwrap();
    let script = format!("mount -t tmpfs -o size={size} small \"$SMALL\" || exit 99\n{script}");
    let mut command = project.command("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c", &script]);
    Outcome::of(command.env("SMALL", small.path()).env("MUTEST", env!("CARGO_BIN_EXE_cargo-mutest")))
}
