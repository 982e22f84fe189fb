//! Carries numbers between the harness and a worker, whose standard input it is.

use super::system::{self, Stream};
use std::{
    io::{self, Read, Write},
    process::{Command, ExitStatus},
};

pub struct Channel(Stream);

impl Channel {
    pub fn to(worker: &mut Command) -> io::Result<Self> {
        system::stream_to(worker).map(Self)
    }

    /// The worker's end, which is taken out of the tests' reach.
    pub fn from_standard_input() -> io::Result<Self> {
        system::take_standard_input().map(Self)
    }

    pub fn send(&self, number: i32) -> io::Result<()> {
        (&self.0).write_all(&number.to_ne_bytes())
    }

    pub fn receive(&self) -> io::Result<i32> {
        let mut bytes = [0; 4];
        (&self.0).read_exact(&mut bytes).map(|()| i32::from_ne_bytes(bytes))
    }

    pub fn send_exit_code(&self, code: i32) -> io::Result<()> {
        self.send(system::raw_status(code))
    }

    pub fn receive_status(&self) -> io::Result<ExitStatus> {
        self.receive().map(system::status_from)
    }
}
