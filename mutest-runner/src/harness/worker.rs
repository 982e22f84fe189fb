//! What this program does when the harness starts it again.
//!
//! A worker's standard input is a socket that carries 32-bit numbers. The harness sends the index of a
//! test, and gets a wait status back. A forking worker first names the process that will run it.

use super::{
    FAILED, body,
    registry::{self, Named},
};
use crate::{
    campaign::end_group,
    error::{Context, Result},
};
use mutest_core::switch;
use std::{
    env,
    fs::File,
    io::{self, Read, Write},
    os::{
        fd::{AsFd, AsRawFd},
        unix::net::UnixStream,
    },
    process::{self, Command},
    thread,
};

/// An argument rather than a variable, which the tests' own children would inherit.
const FLAG: &str = "--mutest-worker";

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
        let mut command = Command::new(env::current_exe().to("find the test program")?);
        match self {
            Self::Test(name) => command.args([FLAG, "test", name]),
            Self::Forking => command.args([FLAG, "forking"]),
            Self::Lasting => command.args([FLAG, "lasting"]),
        };
        Ok(command)
    }

    fn asked() -> Option<Self> {
        let mut words = env::args_os().skip(1).flat_map(|word| word.into_string());
        words.next().filter(|flag| flag == FLAG)?;
        match words.next()?.as_str() {
            "test" => words.next().map(Self::Test),
            "forking" => Some(Self::Forking),
            "lasting" => Some(Self::Lasting),
            _ => None,
        }
    }
}

pub struct Channel(pub UnixStream);

impl Channel {
    pub fn send(&self, number: i32) -> io::Result<()> {
        (&self.0).write_all(&number.to_ne_bytes())
    }

    pub fn receive(&self) -> io::Result<i32> {
        let mut bytes = [0; 4];
        (&self.0).read_exact(&mut bytes).map(|()| i32::from_ne_bytes(bytes))
    }

    /// Takes the socket out of the tests' reach.
    fn from_standard_input() -> io::Result<Self> {
        let socket = io::stdin().as_fd().try_clone_to_owned()?;
        let nothing = File::open("/dev/null")?;
        // SAFETY: both descriptors are open, and standard input stays so.
        checked(unsafe { libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO) })?;
        Ok(Self(socket.into()))
    }

    /// Runs the next test that is asked for, and returns its exit code.
    fn serve_one(&self) -> io::Result<i32> {
        Ok(exit_code(&registry::tests()[self.receive()? as usize]))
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
        Some(Role::Forking) => Channel::from_standard_input().and_then(fork_for_each),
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

fn run_each(channel: Channel) -> io::Result<()> {
    loop {
        channel.send(channel.serve_one()? << 8)?;
    }
}

fn fork_for_each(channel: Channel) -> io::Result<()> {
    warm_up();
    loop {
        // SAFETY: this process has one thread, so the child may do whatever it could.
        let child = checked(unsafe { libc::fork() })?;
        if child == 0 {
            #[cfg(target_os = "linux")]
            // SAFETY: the call takes two numbers.
            checked(unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) })?;
            process::exit(channel.serve_one()?);
        }
        // SAFETY: the call takes two numbers. The child does nothing until the harness has its id.
        checked(unsafe { libc::setpgid(child, child) })?;
        channel.send(child)?;
        let mut status = 0;
        // SAFETY: `status` is a valid place for the result.
        checked(unsafe { libc::waitpid(child, &mut status, 0) })?;
        end_group(child as u32);
        channel.send(status)?;
    }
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

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
