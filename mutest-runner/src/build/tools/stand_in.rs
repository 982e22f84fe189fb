//! Stands in for test programs, and notes how each would have been started.

use super::{MERGED_DOCTEST, NESTED_COMPILER, RUNNER, variable};
use crate::secrets;
use mutest_core::{mutant::Digest, rustc::Arguments};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    env,
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

/// Starts the line by which a doctest's stand-in names its note.
pub const DOCTEST_MARK: &str = "mutest-launch: ";
/// Holds a digest of each of mutest's own variables.
const INHERITED: &str = "__MUTEST_INHERITED";
const MERGED_PROGRAM: &str = "__MUTEST_MERGED_PROGRAM";
const MERGED_TEST_NUMBER: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";
const MERGED_TEST_PROGRAM: &str = "RUSTDOC_DOCTEST_BIN_PATH";

/// How cargo or rustdoc starts one test program.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub program: PathBuf,
    pub directory: PathBuf,
    /// Only those that differ from mutest's own, so that the user's secrets are not written down.
    pub variables: BTreeMap<String, String>,
    pub kind: Kind,
    /// Orders the doctests whose names rustdoc does not give away.
    pub at: std::time::SystemTime,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Program,
    Doctest,
    /// A call that was put off, with its arguments.
    Rustdoc(Vec<String>),
}

impl Launch {
    /// By the name of the note, which is removed.
    pub fn read_all(folder: &Path) -> io::Result<BTreeMap<String, Self>> {
        let mut launches = BTreeMap::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_type()?.is_file() {
                let launch: Self = serde_json::from_slice(&fs::read(entry.path())?)?;
                fs::remove_file(entry.path())?;
                launch.variables.iter().for_each(|(name, value)| secrets::learn(name, value));
                secrets::learn_dotenv_files(&launch.directory);
                launches.insert(entry.file_name().display().to_string(), launch);
            }
        }
        Ok(launches)
    }

    /// Has the stand-ins that this command starts leave their notes in the folder.
    pub fn collect_in(folder: &Path, command: &mut Command) {
        let digests = env::vars_os().map(|(name, value)| digest_of_variable(&name, &value));
        command.env(variable::LAUNCHES, folder).env(INHERITED, Vec::from_iter(digests).join(" "));
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned().or_else(|| env::var(name).ok())
    }

    pub fn package(&self) -> String {
        self.variable("CARGO_PKG_NAME").unwrap_or_default()
    }

    pub fn command(&self, runner: &[String]) -> Command {
        self.command_for(&self.program, runner)
    }

    /// With another build of the program.
    pub fn command_for(&self, program: &Path, runner: &[String]) -> Command {
        let mut words = runner.iter().map(Path::new).chain([program]);
        let mut command = Command::new(words.next().unwrap_or(program));
        command.args(words).current_dir(&self.directory).envs(&self.variables);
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
        return note(program, Kind::Program).map(Next::Exit);
    }
    // rustdoc deletes its program as soon as this returns.
    let folder = tempfile::Builder::new().prefix("doctest-").tempdir_in(launches())?.keep();
    let kept = folder.join(program.file_name().unwrap_or_default());
    fs::hard_link(&program, &kept).or_else(|_| fs::copy(&program, &kept).map(drop))?;
    if memchr::memmem::find(&fs::read(&kept)?, MERGED_TEST_NUMBER.as_bytes()).is_none() {
        return note(kept, Kind::Doctest).map(Next::Exit);
    }
    let mut merged = Command::new(&kept);
    // On one thread, the notes are made in the order of the printed results.
    merged.env(MERGED_PROGRAM, &kept).env(MERGED_TEST_PROGRAM, MERGED_DOCTEST).env("RUST_TEST_THREADS", "1");
    Ok(Next::Become(merged.into()))
}

pub fn for_merged_doctest() -> io::Result<ExitCode> {
    note(env::var_os(MERGED_PROGRAM).unwrap_or_default().into(), Kind::Doctest)
}

pub fn for_rustdoc(tool: PathBuf, arguments: Arguments) -> io::Result<ExitCode> {
    note(tool, Kind::Rustdoc(arguments.0))
}

fn note(program: PathBuf, kind: Kind) -> io::Result<ExitCode> {
    // A test that runs cargo itself must not come back here.
    let is_ours = |name: &str, value: &str| {
        let names = [
            INHERITED,
            variable::LAUNCHES,
            variable::DEFERS_DOCTESTS,
            variable::EMPTY_PACKAGES,
            MERGED_PROGRAM,
            MERGED_TEST_PROGRAM,
        ];
        value == RUNNER || names.contains(&name)
    };
    let inherited = env::var(INHERITED).unwrap_or_default();
    let added = env::vars_os().filter(|(name, value)| !inherited.contains(&digest_of_variable(name, value)));
    let variables = added.filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let mut variables: BTreeMap<_, _> = variables.filter(|(name, value)| !is_ours(name, value)).collect();
    if let Some(compiler) = variables.remove("RUSTC_WORKSPACE_WRAPPER") {
        let nested = Path::new(&compiler).with_file_name(NESTED_COMPILER);
        variables.insert("RUSTC_WRAPPER".into(), nested.display().to_string());
    }
    let launch = Launch {
        program: std::path::absolute(program)?,
        directory: env::current_dir()?,
        variables,
        kind,
        at: std::time::SystemTime::now(),
    };
    let (_, path) =
        tempfile::Builder::new().prefix("launch-").suffix(".json").tempfile_in(launches())?.keep()?;
    fs::write(&path, serde_json::to_vec(&launch)?)?;
    if launch.kind != Kind::Doctest {
        return Ok(ExitCode::SUCCESS);
    }
    // Only for a failing doctest does rustdoc print the output beside the name.
    eprintln!("{DOCTEST_MARK}{}", path.file_name().unwrap_or_default().display());
    Ok(ExitCode::from(101))
}

fn digest_of_variable(name: &OsStr, value: &OsStr) -> String {
    Digest::of([name, value].map(OsStr::as_encoded_bytes)).to_string()
}

fn launches() -> PathBuf {
    env::var_os(variable::LAUNCHES).unwrap_or_default().into()
}
