//! Shows how far a stage has come: as a bar on a terminal's last line, and elsewhere as a line now and then.

use crate::events::Stage;
use std::{
    io::{IsTerminal, Write},
    time::{Duration, Instant},
};

const WIDTH: usize = 30;
const ERASE_LINE: &str = "\r\x1b[K";
/// Off a terminal.
const TIME_BETWEEN_LINES: Duration = Duration::from_secs(20);

pub struct ProgressBar {
    label: String,
    total: Option<usize>,
    started: Instant,
    /// When the work stops, done or not.
    deadline: Option<Instant>,
    is_on_terminal: bool,
    shown: String,
    last_line: Instant,
}

impl ProgressBar {
    pub fn new(stage: Stage, total: Option<usize>, deadline: Option<Instant>) -> Self {
        let is_on_terminal =
            std::io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|it| it != "dumb");
        let started = Instant::now();
        let label = format!("{stage:?}");
        Self { label, total, started, deadline, is_on_terminal, shown: String::new(), last_line: started }
    }

    pub fn show(&mut self, done: usize) {
        let allowed = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let spent = self.started.elapsed();
        let line = match self.total {
            Some(total) => line(&self.label, done.min(total), total, spent, allowed),
            None => format!("{:>12} {done} done, {}s", self.label, spent.as_secs()),
        };
        if self.is_on_terminal && line != self.shown {
            _ = write!(std::io::stderr(), "{ERASE_LINE}{line}");
            self.shown = line;
        } else if !self.is_on_terminal && self.last_line.elapsed() > TIME_BETWEEN_LINES {
            _ = writeln!(std::io::stderr(), "{line}");
            self.last_line = Instant::now();
        }
    }

    pub fn erase(&mut self) {
        if !std::mem::take(&mut self.shown).is_empty() {
            _ = write!(std::io::stderr(), "{ERASE_LINE}");
        }
    }
}

fn line(label: &str, done: usize, length: usize, spent: Duration, allowed: Option<Duration>) -> String {
    let bar = "=".repeat(WIDTH * done / length.max(1));
    let left = (done > 0 && spent.as_secs() > 0).then(|| spent.mul_f64((length - done) as f64 / done as f64));
    let left = left.into_iter().chain(allowed).min();
    let left = left.map(|left| format!(", about {}s left", left.as_secs() + 1)).unwrap_or_default();
    format!("{label:>12} [{bar:WIDTH$}] {done}/{length} {}s{left}", spent.as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_from_the_pace_so_far() {
        assert!(line("Judging", 10, 30, Duration::from_secs(4), None).ends_with("] 10/30 4s, about 9s left"));
        assert!(line("Judging", 0, 30, Duration::from_secs(4), None).ends_with("] 0/30 4s"));
    }

    #[test]
    fn a_time_limit_caps_the_time_left() {
        let with_limit = |done, limit| {
            line("Judging", done, 30, Duration::from_secs(4), Some(Duration::from_millis(limit)))
        };
        assert!(
            with_limit(0, 2500).ends_with("about 3s left") && with_limit(10, 2500).ends_with("about 3s left")
        );
        assert!(with_limit(10, 60_000).ends_with("about 9s left"));
    }
}
