//! A system that offers no way to confine a process or to watch it.

use super::{
    Protection,
    access::Limits,
    monitor::{Answer, Event},
};
use std::{
    io,
    process::{Child, Command},
};

pub const FILTERS_ADDRESSES: bool = false;

pub fn protection() -> Protection {
    Protection::default()
}

pub struct Launcher;

impl Launcher {
    pub fn new(_limits: Option<Limits>, _answer: impl Fn(Event) -> Answer) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn unbound() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn spawn(&self, mut command: Command) -> io::Result<Child> {
        command.spawn()
    }
}
