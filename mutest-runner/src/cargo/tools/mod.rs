//! The parts that this binary plays when cargo or rustdoc calls it back, told apart by its name.

mod compiler;
mod stand_in;

pub use stand_in::{DOCTEST_MARK, Launch};

use mutest_core::mutant::Digest;
use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

/// Wraps the compiler for every crate, and links the switch into each member of the workspace.
pub const COMPILER: &str = "mutest-rustc";
/// Wraps it for a build of plain code.
pub const PLAIN_COMPILER: &str = "mutest-plain-rustc";
/// Wraps it where a test runs cargo itself, as trybuild does, and the members are mere dependencies.
const NESTED_COMPILER: &str = "mutest-nested-rustc";
/// Wraps rustdoc, which reads the instrumented crate to find its doctests.
pub const DOCUMENTER: &str = "mutest-rustdoc";
/// Stands in for each test program, and notes how cargo would have started it.
pub const RUNNER: &str = "mutest-runner";
/// Does the same for each test of a merged doctest program.
const MERGED_DOCTEST: &str = "mutest-doctest";

/// What the command tells its tools.
pub mod variable {
    /// The user's own programs.
    pub const RUSTC: &str = "__MUTEST_RUSTC";
    pub const RUSTDOC: &str = "__MUTEST_RUSTDOC";
    pub const WRAPPER: &str = "__MUTEST_WRAPPER";
    /// The lints to report besides `deprecated`.
    pub const LINTS: &str = "__MUTEST_LINTS";
    /// The folder for the compiled switch.
    pub const SWITCH: &str = "__MUTEST_SWITCH";
    /// The folder for the stand-ins' notes.
    pub const LAUNCHES: &str = "__MUTEST_LAUNCHES";
    /// The crates that cannot link std but in their tests, and the root of their plain sources.
    pub const WITHOUT_STD: &str = "__MUTEST_WITHOUT_STD";
    pub const WORKSPACE: &str = "__MUTEST_WORKSPACE";
}

/// `None` if this process is the command itself.
pub fn act_as_tool() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let name = PathBuf::from(arguments.next()?);
    let become_it = |command: io::Result<Command>| Err(crate::process::become_program(&mut command?));
    let outcome = match name.file_name()?.to_str()? {
        tool @ (COMPILER | PLAIN_COMPILER | NESTED_COMPILER) => {
            become_it(compiler::rustc(tool, arguments.collect()))
        }
        DOCUMENTER => become_it(compiler::rustdoc(arguments)),
        RUNNER => match stand_in::for_program(arguments.next()?.into()) {
            Ok(stand_in::Next::Exit(code)) => Ok(code),
            Ok(stand_in::Next::Become(merged)) => become_it(Ok(*merged)),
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
        if fs::read_link(&link).ok().as_ref() != Some(&binary) {
            _ = fs::remove_file(&link);
            crate::process::link(&binary, &link)?;
        }
    }
    Ok(folder)
}
