//! Why a command could not do its job, and the exit code for it.

use std::{fmt::Display, io, path::PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why mutest could not finish, or why a gate failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Wrong usage, settings or input.
    #[error("{0}")]
    Usage(String),
    #[error("there is no file `{}`", .0.display())]
    NoSuchFile(PathBuf),
    /// A gate that was asked for does not hold.
    #[error("{0}")]
    Gate(String),
    /// With the compiler's own words.
    #[error("the code does not build with no mutant in it:\n{0}")]
    Unbuildable(String),
    #[error("{}", describe_failures(.0))]
    FailingTests(Vec<FailingTest>),
    #[error(
        "there is nothing to mutate in the selected code with these operators, exclusions and skips. \
         Constants and macros need `--rebuild`"
    )]
    NothingToMutate,
    /// For another reason, the unmutated code cannot serve to judge, or there is nothing to judge.
    #[error("{0}")]
    Unmutated(String),
    #[error("interrupted")]
    Cancelled(Cancelled),
    /// The system refused something that mutest needs.
    #[error("could not {action}: {source}")]
    System { action: String, source: io::Error },
    /// A fault in mutest.
    #[error("{0}\nThis is a fault in mutest.")]
    Internal(String),
}

/// What stopped a run before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cancelled {
    Signal(i32),
    OutOfTime,
}

/// A test that fails with no mutant on.
#[derive(Debug)]
pub struct FailingTest {
    pub name: String,
    pub target: String,
    /// It was seen to fail under plain `cargo test` too.
    pub fails_plainly: bool,
    /// The lines of its output that tell most.
    pub account: Vec<String>,
}

fn describe_failures(tests: &[FailingTest]) -> String {
    const SHOWN_IN_FULL: usize = 5;
    let names = Vec::from_iter(tests.iter().map(|test| &*test.name)).join(", ");
    let mut message = format!("nothing was judged, as these tests fail with no mutant on: {names}");
    for FailingTest { name, target, account, .. } in tests.iter().take(SHOWN_IN_FULL) {
        message += &format!("\n  {name} ({target})");
        message.extend(account.iter().map(|line| format!("\n      {line}")));
    }
    if let Some(FailingTest { name, .. }) = tests.iter().find(|test| test.fails_plainly) {
        message += &format!("\n`{name}` fails under plain `cargo test` too.");
    }
    message + "\nThe `exclude_tests` setting leaves tests out."
}

impl Error {
    /// Whether the project, and not mutest or the system, is the cause.
    pub fn is_projects_fault(&self) -> bool {
        matches!(self.exit_code(), 1 | 4)
    }

    pub fn headline(&self) -> String {
        self.to_string().lines().next().unwrap_or_default().into()
    }

    /// The code that `cargo mutest` exits with.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) | Self::NoSuchFile(_) => 1,
            Self::Gate(_) => 2,
            Self::Unbuildable(_) | Self::FailingTests(_) | Self::NothingToMutate | Self::Unmutated(_) => 4,
            Self::System { .. } | Self::Internal(_) | Self::Cancelled(Cancelled::OutOfTime) => 70,
            Self::Cancelled(Cancelled::Signal(signal)) => 128 + *signal as u8,
        }
    }
}

/// Names what an I/O call was for, such as "write target/mutest/report.json".
pub trait Context<T> {
    /// A failure that is not the user's doing.
    fn context(self, action: impl Display) -> Result<T>;
    /// A failure caused by a path or file that the user gave.
    fn input_context(self, action: impl Display) -> Result<T>;
}

impl<T, E: Into<io::Error>> Context<T> for Result<T, E> {
    fn context(self, action: impl Display) -> Result<T> {
        self.map_err(|source| Error::System { action: action.to_string(), source: source.into() })
    }

    fn input_context(self, action: impl Display) -> Result<T> {
        self.map_err(|source| Error::Usage(format!("could not {action}: {}", source.into())))
    }
}
