//! The parts that this binary plays when cargo or rustdoc calls it back, told apart by its name.

use super::switch;
use mutest_core::rustc::Arguments;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    fs, io,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

/// Links the switch into each member of the workspace.
pub const COMPILER: &str = "mutest-rustc";
/// Does the same for rustdoc, which reads the instrumented crate to find its doctests.
pub const DOCUMENTER: &str = "mutest-rustdoc";
/// Does the same where a test runs cargo itself, as trybuild does, and the members are mere dependencies.
const NESTED_COMPILER: &str = "mutest-nested-rustc";
/// Holds the user's own `RUSTDOC`.
pub const RUSTDOC_VARIABLE: &str = "__MUTEST_RUSTDOC";
/// Lists the lints to report besides `deprecated`.
pub const LINTS_VARIABLE: &str = "__MUTEST_LINTS";
/// Stands in for each test program, and notes how cargo would have started it.
pub const RUNNER: &str = "mutest-runner";
/// Does the same for each test of a merged doctest program.
pub const MERGED_DOCTEST: &str = "mutest-doctest";
/// Names the folder for those notes.
pub const LAUNCHES_VARIABLE: &str = "__MUTEST_LAUNCHES";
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
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.directory).envs(&self.variables);
        command
    }
}

/// `None` if this process is the command itself.
pub fn act_as_tool() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let name = PathBuf::from(arguments.next()?);
    let outcome = match name.file_name()?.to_str()? {
        COMPILER => {
            let rustc = arguments.next()?;
            let lints = env::var(LINTS_VARIABLE).unwrap_or_default();
            let lints =
                lints.split_terminator(',').chain(["deprecated"]).map(|it| format!("--force-warn={it}"));
            with_switch(Command::new(&rustc).args(arguments).args(lints), &rustc)
        }
        DOCUMENTER => {
            let mut rustdoc = Command::new(env::var_os(RUSTDOC_VARIABLE).unwrap_or("rustdoc".into()));
            with_switch(rustdoc.args(arguments), &env::var_os("RUSTC").unwrap_or("rustc".into()))
        }
        NESTED_COMPILER => compile_nested(&arguments.next()?, arguments.collect()),
        RUNNER => stand_in(arguments.next()?.into()),
        MERGED_DOCTEST => note(env::var_os(MERGED_PROGRAM)?.into(), true),
        _ => return None,
    };
    Some(outcome.unwrap_or_else(|error| {
        eprintln!("error: {} failed: {error}", name.display());
        ExitCode::from(70)
    }))
}

fn with_switch(command: &mut Command, rustc: &OsStr) -> io::Result<ExitCode> {
    let arguments: Vec<_> = command.get_args().map(OsStr::to_owned).collect();
    let words = || arguments.iter().filter_map(|argument| argument.to_str());
    // Without such a folder, cargo is only asking the compiler about itself.
    if let Some(dependencies) = words().find_map(|word| word.strip_prefix("dependency=")) {
        let target = words().skip_while(|word| *word != "--target").nth(1);
        let mut external = OsString::from(format!("--extern={}=", switch::CRATE));
        external.push(switch::provide(rustc, target, dependencies.as_ref())?);
        command.arg(external);
        command.args(
            (!Arguments::read(arguments.clone())?.overflow_checks()).then_some("--cfg=mutest_overflow_wraps"),
        );
        command.args(words().all(|word| !word.starts_with("--cap-lints")).then_some("--cap-lints=allow"));
    }
    Err(command.exec())
}

/// Crates that are not instrumented keep their lints, as the test may be about what the compiler says.
fn compile_nested(rustc: &OsStr, arguments: Vec<OsString>) -> io::Result<ExitCode> {
    let root = arguments.iter().map(Path::new).find(|path| path.extension().is_some_and(|it| it == "rs"));
    let text = root.and_then(|root| fs::read_to_string(root).ok()).unwrap_or_default();
    let mut command = Command::new(rustc);
    command.args(&arguments);
    if text.ends_with(&switch::stamp()) { with_switch(&mut command, rustc) } else { Err(command.exec()) }
}

fn stand_in(program: PathBuf) -> io::Result<ExitCode> {
    if !program.ends_with("rust_out") {
        return note(program, false);
    }
    // rustdoc deletes its program as soon as this returns.
    let kept = tempfile::Builder::new().prefix("doctest-").tempdir_in(launches())?.keep().join("rust_out");
    fs::hard_link(&program, &kept).or_else(|_| fs::copy(&program, &kept).map(drop))?;
    if !String::from_utf8_lossy(&fs::read(&kept)?).contains(MERGED_TEST_NUMBER) {
        return note(kept, true);
    }
    let mut merged = Command::new(&kept);
    // On one thread, the notes are made in the order of the printed results.
    merged.env(MERGED_PROGRAM, &kept).env(MERGED_TEST_PROGRAM, MERGED_DOCTEST).env("RUST_TEST_THREADS", "1");
    Err(merged.exec())
}

fn note(program: PathBuf, is_doctest: bool) -> io::Result<ExitCode> {
    // A test that runs cargo itself must not come back here.
    let is_ours = |name: &str, value: &str| {
        let names = [LAUNCHES_VARIABLE, MERGED_PROGRAM, MERGED_TEST_PROGRAM, "CARGO_BUILD_BUILD_DIR"];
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
    env::var_os(LAUNCHES_VARIABLE).unwrap_or_default().into()
}

/// Makes `folder` hold this binary under each of its names.
pub fn install(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let binary = env::current_exe()?;
    for link in [COMPILER, NESTED_COMPILER, DOCUMENTER, RUNNER, MERGED_DOCTEST].map(|name| folder.join(name))
    {
        if fs::read_link(&link).ok().as_ref() != Some(&binary) {
            _ = fs::remove_file(&link);
            std::os::unix::fs::symlink(&binary, link)?;
        }
    }
    Ok(())
}
