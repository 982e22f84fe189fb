//! What this program does when the harness starts it again.
//!
//! A worker's standard input is a socket that carries 32-bit numbers. The harness sends the index of a
//! test, and gets a wait status back. A forking worker first names the process that will run it.

use super::{
    FAILED, body,
    registry::{self, Named},
};
use crate::{
    error::{Context, Result},
    process::{Channel, fork_for_each},
};
use mutest_core::switch;
use std::{
    env, io,
    process::{self, Command},
    thread,
};

/// Goes before the role. Tests' children would inherit a variable, and libraries such as rusty-fork refuse
/// an option that libtest lacks.
const MARK: &str = "--skip=mutest-worker:";

pub enum Role {
    /// Runs the test of this name and exits.
    Test(String),
    /// Runs each test in a fork of itself, and none in itself.
    Forking,
    /// Runs every test in itself.
    Lasting,
}

impl Role {
    pub fn command(&self) -> Result<Command> {
        let role = match self {
            Self::Test(name) => &format!("test {name}"),
            Self::Forking => "forking",
            Self::Lasting => "lasting",
        };
        let mut command = Command::new(env::current_exe().context("find the test program")?);
        command.arg(format!("{MARK}{role}"));
        Ok(command)
    }

    fn asked() -> Option<Self> {
        match env::args_os().nth(1)?.to_str()?.strip_prefix(MARK)? {
            "forking" => Some(Self::Forking),
            "lasting" => Some(Self::Lasting),
            role => Some(Self::Test(role.strip_prefix("test ")?.into())),
        }
    }
}

/// Returns only in the process that the user started.
pub fn act_if_asked() {
    let stopped = match Role::asked() {
        None => return,
        Some(Role::Test(name)) => match Named::find(&name) {
            Some(test) => process::exit(exit_code(&test)),
            None => Err(io::Error::other(format!("there is no test `{name}`"))),
        },
        Some(Role::Forking) => Channel::from_standard_input().and_then(fork_each),
        Some(Role::Lasting) => Channel::from_standard_input().and_then(run_each),
    };
    if let Err(error) = stopped {
        eprintln!("mutest's worker stopped: {error}");
    }
    process::exit(70);
}

fn exit_code(test: &Named) -> i32 {
    switch::reload();
    if body::run(test) { 0 } else { FAILED.into() }
}

/// Runs the next test that is asked for, and returns its exit code.
fn serve_one(channel: &Channel) -> io::Result<i32> {
    Ok(exit_code(&registry::tests()[channel.receive()? as usize]))
}

fn run_each(channel: Channel) -> io::Result<()> {
    loop {
        channel.send_exit_code(serve_one(&channel)?)?;
    }
}

fn fork_each(channel: Channel) -> io::Result<()> {
    warm_up();
    fork_for_each(&channel, || serve_one(&channel))
}

/// Does once what every fork would do: the C library keeps a finished thread's stack and heap,
/// and the unwinder binds its symbols on first use.
fn warm_up() {
    registry::tests();
    switch::reload();
    let thread = thread::Builder::new().stack_size(*body::STACK_BYTES);
    let _ = thread
        .spawn(|| cfg!(panic = "unwind").then(|| std::panic::resume_unwind(Box::new(0))))
        .map(|thread| thread.join());
}
