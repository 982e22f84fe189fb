//! Calls of rustdoc that the build put off. Before the 2024 edition it links a program for each doctest,
//! and an incremental run needs few of them.

use super::{Collected, Doctest, Fault, collect};
use crate::{
    build::tools::Launch,
    doctest_name::DoctestName,
    error::{Context, Error, Result},
    output,
    process::{Cancellation, Process},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    path::PathBuf,
    process::Stdio,
};

/// One for each library.
pub struct DeferredRustdoc {
    pub rustdoc: Launch,
    pub arguments: Vec<String>,
    /// Where it may keep files until the next build.
    pub folder: PathBuf,
    pub cancellation: Cancellation,
}

struct Printed {
    lines: Vec<String>,
    launches: BTreeMap<String, Launch>,
}

impl DeferredRustdoc {
    /// Also those that never run.
    pub fn list(&self) -> Result<Vec<String>> {
        let Printed { lines, .. } = self.call(["--list".into()])?;
        let names =
            Vec::from_iter(lines.iter().filter_map(|line| line.strip_suffix(": test")).map(String::from));
        let summary = format!("{} test", names.len());
        if !lines.iter().any(|line| line.starts_with(&summary)) {
            return Err(Error::Internal(format!("rustdoc did not list the doctests:\n{}", lines.join("\n"))));
        }
        Ok(names)
    }

    /// Gives those of them that run, and perhaps others.
    pub fn build(&self, names: &[&str]) -> Result<Vec<Doctest>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        // rustdoc splits a filter at its spaces, which leaves only the end of `(line 12)` to go by.
        let filter = |name: &&str| DoctestName::parse(name).map_or(")".into(), |it| format!("{})", it.line));
        let Printed { lines, launches } = self.call(BTreeSet::from_iter(names.iter().map(filter)))?;
        let Collected { doctests, idle } = collect(&lines, launches).map_err(Fault::into_error)?;
        let told = BTreeSet::from_iter(doctests.iter().map(|it| &it.name).chain(&idle).map(String::as_str));
        match names.iter().find(|name| !told.contains(*name)) {
            Some(name) => Err(Error::Internal(format!("`{name}` is missing from:\n{}", lines.join("\n")))),
            None => Ok(doctests),
        }
    }

    fn call(&self, for_tests: impl IntoIterator<Item = String>) -> Result<Printed> {
        let folder = tempfile::tempdir_in(&self.folder).context("create a folder for doctests")?.keep();
        let [arguments, log, launches] = ["arguments", "log", "launches"].map(|name| folder.join(name));
        let start = || {
            let for_tests = for_tests.into_iter().map(|word| format!("--test-args={word}"));
            fs::write(
                &arguments,
                Vec::from_iter(self.arguments.iter().cloned().chain(for_tests)).join("\n"),
            )?;
            fs::create_dir(&launches)?;
            let (mut command, log) = (self.rustdoc.command(&[]), File::create(&log)?);
            command.arg(format!("@{}", arguments.display()));
            Launch::collect_in(&launches, &mut command);
            output::log_command(&command);
            Process::start(command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log))
        };
        start().context("start rustdoc")?.wait(&self.cancellation, || ())?;
        let read = || {
            let lines = String::from_utf8_lossy(&fs::read(&log)?).lines().map(String::from).collect();
            std::io::Result::Ok(Printed { lines, launches: Launch::read_all(&launches)? })
        };
        read().context("read what rustdoc printed")
    }
}
