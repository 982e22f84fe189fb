//! Stands in for test programs, and notes how each would have been started.

use super::{MERGED_DOCTEST, NESTED_COMPILER, RUNNER, variable};
use once_cell::sync::Lazy;
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, HashMap},
    env,
    ffi::{OsStr, OsString},
    fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

/// Starts the line by which a doctest's stand-in names its note.
pub const DOCTEST_MARK: &str = "mutest-launch: ";
const MERGED_PROGRAM: &str = "__MUTEST_MERGED_PROGRAM";
const MERGED_TEST_NUMBER: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";
const MERGED_TEST_PROGRAM: &str = "RUSTDOC_DOCTEST_BIN_PATH";

/// How cargo or rustdoc starts one test program.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub program: PathBuf,
    pub directory: PathBuf,
    pub variables: BTreeMap<String, String>,
    pub is_doctest: bool,
    /// Orders the doctests whose names rustdoc does not give away.
    pub at: std::time::SystemTime,
}

impl Launch {
    pub fn command(&self, runner: &[String]) -> Command {
        self.command_for(&self.program, runner)
    }

    /// With another build of the program.
    pub fn command_for(&self, program: &Path, runner: &[String]) -> Command {
        let mut words = runner.iter().map(Path::new).chain([program]);
        let mut command = Command::new(words.next().unwrap_or(program));
        // Setting the rest again would be a fair part of what it costs to start a quick test.
        static INHERITED: Lazy<HashMap<OsString, OsString>> = Lazy::new(|| env::vars_os().collect());
        let is_new = |(name, value): &(&String, &String)| {
            INHERITED.get(OsStr::new(name)).is_none_or(|inherited| inherited != OsStr::new(value))
        };
        command.args(words).current_dir(&self.directory).envs(self.variables.iter().filter(is_new));
        command
    }
}

pub enum Next {
    Exit(ExitCode),
    /// A merged doctest program, which calls back for each of its tests.
    Become(Box<Command>),
}

pub fn for_program(program: PathBuf) -> io::Result<Next> {
    if program.file_stem() != Some("rust_out".as_ref()) {
        return note(program, false).map(Next::Exit);
    }
    // rustdoc deletes its program as soon as this returns.
    let folder = tempfile::Builder::new().prefix("doctest-").tempdir_in(launches())?.keep();
    let kept = folder.join(program.file_name().unwrap_or_default());
    fs::hard_link(&program, &kept).or_else(|_| fs::copy(&program, &kept).map(drop))?;
    if memchr::memmem::find(&fs::read(&kept)?, MERGED_TEST_NUMBER.as_bytes()).is_none() {
        return note(kept, true).map(Next::Exit);
    }
    let mut merged = Command::new(&kept);
    // On one thread, the notes are made in the order of the printed results.
    merged.env(MERGED_PROGRAM, &kept).env(MERGED_TEST_PROGRAM, MERGED_DOCTEST).env("RUST_TEST_THREADS", "1");
    Ok(Next::Become(merged.into()))
}

pub fn for_merged_doctest() -> io::Result<ExitCode> {
    note(env::var_os(MERGED_PROGRAM).unwrap_or_default().into(), true)
}

fn note(program: PathBuf, is_doctest: bool) -> io::Result<ExitCode> {
    // A test that runs cargo itself must not come back here.
    let is_ours = |name: &str, value: &str| {
        let names = [
            variable::LAUNCHES,
            variable::EMPTY_PACKAGES,
            MERGED_PROGRAM,
            MERGED_TEST_PROGRAM,
            "CARGO_BUILD_BUILD_DIR",
        ];
        value == RUNNER || names.contains(&name)
    };
    let variables =
        env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let mut variables: BTreeMap<_, _> = variables.filter(|(name, value)| !is_ours(name, value)).collect();
    if let Some(compiler) = variables.remove("RUSTC_WORKSPACE_WRAPPER") {
        let nested = Path::new(&compiler).with_file_name(NESTED_COMPILER);
        variables.insert("RUSTC_WRAPPER".into(), nested.display().to_string());
    }
    let launch = Launch {
        program: std::path::absolute(program)?,
        directory: env::current_dir()?,
        variables,
        is_doctest,
        at: std::time::SystemTime::now(),
    };
    let (_, path) =
        tempfile::Builder::new().prefix("launch-").suffix(".json").tempfile_in(launches())?.keep()?;
    fs::write(&path, serde_json::to_vec(&launch)?)?;
    if !is_doctest {
        return Ok(ExitCode::SUCCESS);
    }
    // Only for a failing doctest does rustdoc print the output beside the name.
    eprintln!("{DOCTEST_MARK}{}", path.file_name().unwrap_or_default().display());
    Ok(ExitCode::from(101))
}

fn launches() -> PathBuf {
    env::var_os(variable::LAUNCHES).unwrap_or_default().into()
}
