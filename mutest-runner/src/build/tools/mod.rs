//! The parts that this binary plays when cargo or rustdoc calls it back, told apart by its name.

mod compiler;
mod speed;
mod stand_in;

pub use compiler::provide_empty_roots;
pub use stand_in::{DOCTEST_MARK, Kind, Launch};

use crate::workspace::configuration::Configuration;
use mutest_core::{mutant::Digest, rustc::Arguments, system};
use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

macro_rules! program {
    ($name:literal) => {
        if cfg!(windows) { concat!($name, ".exe") } else { $name }
    };
}

/// Wraps the compiler for every crate, and links the switch into each member of the workspace.
pub const COMPILER: &str = program!("mutest-rustc");
/// Wraps it for a build of plain code.
pub const PLAIN_COMPILER: &str = program!("mutest-plain-rustc");
/// Wraps it where a test runs cargo itself, as trybuild does, and the members are mere dependencies.
const NESTED_COMPILER: &str = program!("mutest-nested-rustc");
/// Wraps rustdoc, which reads the instrumented crate to find its doctests.
pub const DOCUMENTER: &str = program!("mutest-rustdoc");
/// Stands in for each test program, and notes how cargo would have started it.
pub const RUNNER: &str = program!("mutest-runner");
/// Does the same for each test of a merged doctest program.
const MERGED_DOCTEST: &str = program!("mutest-doctest");

/// What the command tells its tools.
pub mod variable {
    /// The user's own programs.
    pub const RUSTC: &str = "__MUTEST_RUSTC";
    pub const RUSTDOC: &str = "__MUTEST_RUSTDOC";
    pub const WRAPPER: &str = "__MUTEST_WRAPPER";
    pub const WORKSPACE_WRAPPER: &str = "__MUTEST_WORKSPACE_WRAPPER";
    /// The lints to report besides `deprecated`.
    pub const LINTS: &str = "__MUTEST_LINTS";
    /// The folder for the compiled switch.
    pub const SWITCH: &str = "__MUTEST_SWITCH";
    /// Set where the switch must be a dynamic library too.
    pub const SHARES_SWITCH: &str = "__MUTEST_SHARES_SWITCH";
    /// Cargo sets these only for build scripts, so a tool that has them all serves a cargo which one of those
    /// started. Many such scripts clear what starts with `CARGO`, and many hand a single one to the compiler.
    pub const OF_BUILD_SCRIPTS: [&str; 4] = ["NUM_JOBS", "OPT_LEVEL", "HOST", "TARGET"];
    /// The folder for the stand-ins' notes.
    pub const LAUNCHES: &str = "__MUTEST_LAUNCHES";
    /// Set where rustdoc is not to link a program for each doctest yet.
    pub const DEFERS_DOCTESTS: &str = "__MUTEST_DEFERS_DOCTESTS";
    /// Set for the build in which the members are optimised.
    pub const OPTIMISES: &str = "__MUTEST_OPTIMISES";
    /// The crates that cannot link std but in their tests, and the root of their plain sources.
    pub const WITHOUT_STD: &str = "__MUTEST_WITHOUT_STD";
    pub const WORKSPACE: &str = "__MUTEST_WORKSPACE";
    /// The packages to compile from an empty file, and the names by which members would know them.
    pub const EMPTY_PACKAGES: &str = "__MUTEST_EMPTY_PACKAGES";
    pub const HIDDEN_CRATES: &str = "__MUTEST_HIDDEN_CRATES";
    /// The members of which the tests are compiled from an empty file, and those of which all crates are.
    pub const UNTESTED_MEMBERS: &str = "__MUTEST_UNTESTED_MEMBERS";
    pub const UNUSED_MEMBERS: &str = "__MUTEST_UNUSED_MEMBERS";
}

/// The variables that tell the tools of the user's own wrappers.
pub fn users_wrappers(configuration: &Configuration) -> [(&'static str, PathBuf); 2] {
    [(variable::WRAPPER, "rustc-wrapper"), (variable::WORKSPACE_WRAPPER, "rustc-workspace-wrapper")]
        .map(|(variable, key)| (variable, configuration.tool(key).unwrap_or_default()))
}

/// `None` if this process is the command itself.
pub fn act_as_tool() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let name = PathBuf::from(arguments.next()?);
    // A wrapper of the user's takes the compiler's path first.
    let compile = |command: io::Result<Command>| Err(system::become_compiler(&mut command?, 1));
    let outcome = match name.file_name()?.to_str()? {
        tool @ (COMPILER | PLAIN_COMPILER | NESTED_COMPILER) => {
            compile(compiler::rustc(tool, arguments.collect()))
        }
        DOCUMENTER => {
            Arguments::read(arguments).and_then(|arguments| match compiler::is_deferred(&arguments) {
                true => stand_in::for_rustdoc(name.clone(), arguments),
                false => compile(compiler::rustdoc(arguments)),
            })
        }
        RUNNER if is_for_build_script() => {
            Err(system::become_program(Command::new(arguments.next()?).args(arguments)))
        }
        RUNNER => match stand_in::for_program(arguments.next()?.into()) {
            Ok(stand_in::Next::Exit(code)) => Ok(code),
            Ok(stand_in::Next::Become(mut merged)) => Err(system::become_program(&mut merged)),
            Err(error) => Err(error),
        },
        MERGED_DOCTEST => stand_in::for_merged_doctest(),
        _ => return None,
    };
    Some(outcome.unwrap_or_else(|error| {
        eprintln!("error: {} failed: {error}", name.display());
        ExitCode::from(70)
    }))
}

fn is_for_build_script() -> bool {
    variable::OF_BUILD_SCRIPTS.iter().all(|name| env::var_os(name).is_some())
}

/// Makes a folder in `parent` that holds this binary under each of its names.
///
/// Cargo hashes a wrapper's path into the names of what it builds. So a folder for each workspace keeps
/// two checkouts that share a target directory from being taken for one.
pub fn install(parent: &Path, workspace: &Path) -> io::Result<PathBuf> {
    let folder = parent.join(format!("tools-{}", Digest::of([workspace.as_os_str().as_encoded_bytes()])));
    fs::create_dir_all(&folder)?;
    let binary = env::current_exe()?;
    for name in [COMPILER, PLAIN_COMPILER, NESTED_COMPILER, DOCUMENTER, RUNNER, MERGED_DOCTEST] {
        let link = folder.join(name);
        if system::is_like_windows() {
            // A hard link to the binary itself would keep `cargo install` from replacing it while a tool runs.
            copy_program(if name == COMPILER { binary.clone() } else { folder.join(COMPILER) }, &link)?;
        } else if fs::read_link(&link).ok().as_ref() != Some(&binary) {
            _ = fs::remove_file(&link);
            system::link(&binary, &link)?;
        }
    }
    Ok(folder)
}

fn copy_program(from: PathBuf, to: &Path) -> io::Result<()> {
    let mark = |path: &Path| path.symlink_metadata().and_then(|found| Ok((found.len(), found.modified()?)));
    let wanted = mark(&from)?;
    if mark(to).is_ok_and(|found| found == wanted) {
        return Ok(());
    }
    _ = fs::remove_file(to);
    if from.parent() == to.parent() && fs::hard_link(&from, to).is_ok() {
        return Ok(());
    }
    fs::copy(from, to)?;
    crate::process::set_modified(to, wanted.1)
}
