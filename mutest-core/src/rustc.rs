//! Reads the compiler's command line.

use std::{ffi::OsString, fs, io};

pub struct Arguments(pub Vec<String>);

impl Arguments {
    /// Puts the lines of each `@FILE` in its place.
    pub fn read(given: impl IntoIterator<Item = OsString>) -> io::Result<Self> {
        let mut arguments = Vec::new();
        for argument in given {
            let argument = argument.to_string_lossy();
            match argument.strip_prefix('@') {
                Some(file) => arguments.extend(fs::read_to_string(file)?.lines().map(String::from)),
                None => arguments.push(argument.into_owned()),
            }
        }
        Ok(Self(arguments))
    }

    pub fn has(&self, argument: &str) -> bool {
        self.0.iter().any(|other| other == argument)
    }

    /// The values of an option, written as `OPTION VALUE`, `OPTION=VALUE` or, for a short one, `-OVALUE`.
    pub fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        (0..self.0.len()).filter_map(move |index| self.value_at(index, option))
    }

    fn value_at(&self, index: usize, option: &str) -> Option<&str> {
        match self.0[index].strip_prefix(option)? {
            "" => self.0.get(index + 1).map(String::as_str),
            rest if option.len() == 2 => Some(rest),
            rest => rest.strip_prefix('='),
        }
    }

    /// The last `-C NAME=VALUE`.
    pub fn codegen(&self, name: &str) -> Option<&str> {
        self.codegen_options().rfind(|(other, _)| other.replace('_', "-") == name).map(|(_, value)| value)
    }

    /// Each with its value. A bare `-C NAME` means yes.
    pub fn codegen_options(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        let option_at = |index: usize| match &*self.0[index] {
            "-O" => Some("opt-level=3"),
            _ => self.value_at(index, "-C").or(self.value_at(index, "--codegen")),
        };
        let options = (0..self.0.len()).filter_map(option_at);
        options.map(|option| option.split_once('=').unwrap_or((option, "yes")))
    }

    /// Whether integer overflow panics in this crate.
    pub fn overflow_checks(&self) -> bool {
        match self.codegen("overflow-checks").or(self.codegen("debug-assertions")) {
            Some(value) => matches!(value, "y" | "yes" | "on" | "true"),
            None => self.codegen("opt-level").is_none_or(|level| level == "0"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overflow_checks_follow_the_last_word_on_them_and_else_debug_assertions() {
        for (line, expected) in [
            ("src/lib.rs", true),
            ("-C overflow-checks=on -Coverflow_checks=off", false),
            ("-C overflow-checks=off --codegen overflow-checks", true),
            ("--codegen=overflow-checks=n", false),
            ("-O -C overflow-checks=y", true),
            ("-O -C overflow-checks=true", true),
            ("-C debug-assertions=off", false),
            ("-C overflow-checks=on -C debug-assertions=off", true),
            ("-C opt-level=s", false),
            ("-C opt-level=0 -O", false),
            ("-O -C debug-assertions=on", true),
        ] {
            let arguments = Arguments::read(line.split(' ').map(Into::into)).unwrap();
            assert_eq!(arguments.overflow_checks(), expected, "{line}");
        }
    }
}
