//! The compiler that loaded these macros, as its command line describes it.

use mutest_core::{rustc::Arguments, system};
use std::{
    env,
    ffi::OsString,
    io,
    ops::Deref,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

pub struct Compiler {
    program: PathBuf,
    arguments: Arguments,
    /// Cargo runs the compiler in the workspace root.
    pub workspace: PathBuf,
    pub package: PathBuf,
}

impl Deref for Compiler {
    type Target = Arguments;

    fn deref(&self) -> &Arguments {
        &self.arguments
    }
}

impl Compiler {
    /// `None` in an editor and in rustdoc, which only read code.
    pub fn get() -> Option<&'static Self> {
        static COMPILER: LazyLock<Option<Compiler>> = LazyLock::new(Compiler::detect);
        COMPILER.as_ref()
    }

    /// The compiler, if what it builds should hold mutants. Checks and lints see the plain code,
    /// so their fixes apply to it, and `cargo mutest` instruments code by itself.
    pub fn mutating() -> Option<&'static Self> {
        Self::get().filter(|compiler| compiler.links() && env::var_os("__MUTEST_COMMAND").is_none())
    }

    fn detect() -> Option<Self> {
        let (program, workspace) = (env::current_exe().ok()?, system::canonical(".").ok()?);
        let arguments = Arguments::read(env::args_os().skip(1)).ok()?;
        let package = env::var_os("CARGO_MANIFEST_DIR").map_or_else(|| workspace.clone(), PathBuf::from);
        let package = system::canonical(package).ok()?;
        let compiler = Self { program, arguments, workspace, package };
        let compiles =
            compiler.has("--crate-name") && compiler.program.file_stem() != Some("rustdoc".as_ref());
        compiles.then_some(compiler)
    }

    pub fn links(&self) -> bool {
        self.values("--emit").any(|kinds| kinds.contains("link"))
    }

    pub fn uses_stock_harness(&self) -> bool {
        self.has("--test")
    }

    pub fn crate_root(&self) -> Option<PathBuf> {
        let sources = self.arguments.0.iter().filter(|argument| argument.ends_with(".rs"));
        sources.map(|path| self.absolute(path.as_ref())).find(|path| path.is_file())
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        mutest_core::paths::normalize(&self.workspace.join(path))
    }

    /// A folder in the target directory that belongs to this one compilation.
    pub fn scratch(&self, purpose: &str) -> PathBuf {
        let name = self.values("--crate-name").last().unwrap_or_default();
        let unit = format!("{name}{}.mutest", self.codegen("extra-filename").unwrap_or_default());
        self.absolute(self.values("--out-dir").last().unwrap_or("target").as_ref()).join(unit).join(purpose)
    }

    pub fn command(&self) -> Command {
        Command::new(&self.program)
    }

    /// Starts this compilation over, in place of this one, with more arguments. Returns only on failure.
    ///
    /// A macro has no other way to set a compiler option. Nothing has been emitted while macros
    /// expand, so cargo sees one ordinary compilation.
    pub fn restart_with(&self, more: impl IntoIterator<Item = OsString>) -> io::Error {
        system::become_compiler(self.command().args(env::args_os().skip(1)).args(more), 0)
    }
}
