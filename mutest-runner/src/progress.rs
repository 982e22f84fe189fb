//! A bar on the terminal's last line. It stays hidden elsewhere.

use std::{
    io::{IsTerminal, Write},
    time::{Duration, Instant},
};

const WIDTH: usize = 30;
const ERASE_LINE: &str = "\r\x1b[K";

pub struct Progress {
    label: &'static str,
    length: usize,
    done: usize,
    started: Instant,
    /// When the work stops, done or not.
    pub deadline: Option<Instant>,
    /// `None` off a terminal.
    shown: Option<String>,
}

impl Progress {
    pub fn new(label: &'static str, length: usize) -> Self {
        let is_shown =
            std::io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|it| it != "dumb");
        Self {
            label,
            length,
            done: 0,
            started: Instant::now(),
            deadline: None,
            shown: is_shown.then(String::new),
        }
    }

    pub fn show(&mut self, done: usize) {
        self.done = done;
        let Some(shown) = &mut self.shown else { return };
        let allowed = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let line = line(self.label, done.min(self.length), self.length, self.started.elapsed(), allowed);
        if line != *shown {
            _ = write!(std::io::stderr(), "{ERASE_LINE}{line}");
            *shown = line;
        }
    }

    /// Counts one more as done, with the bar out of the way of what `print` prints.
    pub fn advance<T>(&mut self, print: impl FnOnce() -> T) -> T {
        self.erase();
        let result = print();
        self.show(self.done + 1);
        result
    }

    fn erase(&mut self) {
        if self.shown.as_mut().is_some_and(|line| !std::mem::take(line).is_empty()) {
            _ = write!(std::io::stderr(), "{ERASE_LINE}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.erase();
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
