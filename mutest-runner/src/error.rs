//! Why a command could not do its job, and the exit code for it.

use std::{fmt::Display, io};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why mutest could not finish, or why a gate failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Wrong usage, settings or input.
    #[error("{0}")]
    Usage(String),
    /// A gate that was asked for does not hold.
    #[error("{0}")]
    Gate(String),
    /// The unmutated code does not build, its tests fail, or there is nothing to mutate or to run.
    #[error("{0}")]
    Unmutated(String),
    /// A signal, whose number this is, stopped the run.
    #[error("interrupted")]
    Interrupted(i32),
    /// The system refused something that mutest needs.
    #[error("could not {action}: {source}")]
    System { action: String, source: io::Error },
    /// A fault in mutest.
    #[error("{0}\nThis is a fault in mutest.")]
    Internal(String),
}

impl Error {
    /// The code that `cargo mutest` exits with.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) => 1,
            Self::Gate(_) => 2,
            Self::Unmutated(_) => 4,
            Self::System { .. } | Self::Internal(_) => 70,
            Self::Interrupted(signal) => 128 + *signal as u8,
        }
    }
}

/// Names what an I/O call was for, such as "write target/mutest/report.json".
pub trait Context<T> {
    /// A failure that is not the user's doing.
    fn to(self, action: impl Display) -> Result<T>;
    /// A failure caused by a path or file that the user gave.
    fn when_asked_to(self, action: impl Display) -> Result<T>;
}

impl<T, E: Into<io::Error>> Context<T> for Result<T, E> {
    fn to(self, action: impl Display) -> Result<T> {
        self.map_err(|source| Error::System { action: action.to_string(), source: source.into() })
    }

    fn when_asked_to(self, action: impl Display) -> Result<T> {
        self.map_err(|source| Error::Usage(format!("could not {action}: {}", source.into())))
    }
}
