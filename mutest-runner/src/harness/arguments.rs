//! libtest's command line, of which libtest-mimic understands only a part.

use crate::error::{Error, Result};
use anstream::{AutoStream, ColorChoice};
use libtest_mimic::{ColorSetting, FormatSetting, Trial};
use std::{env, io, num::NonZeroUsize};

const TAKING_A_VALUE: [&str; 6] = ["--skip", "--test-threads", "--logfile", "--color", "--format", "-Z"];

pub struct Arguments {
    options: libtest_mimic::Arguments,
    filters: Vec<String>,
}

/// Stands for a test that is not selected, so that libtest-mimic counts it.
pub fn filtered_out() -> Trial {
    Trial::test("", || Ok(()))
}

impl Arguments {
    pub fn from_command_line() -> Result<Self> {
        let mut arguments = Self::parse(env::args_os().map(|word| word.to_string_lossy().into_owned()));
        let options = &mut arguments.options;
        options.nocapture |= env::var_os("RUST_TEST_NOCAPTURE").is_some_and(|value| value != "0");
        let threads = options.test_threads.map(|threads| threads.to_string());
        if let Some(threads) = threads.or_else(|| env::var("RUST_TEST_THREADS").ok()) {
            let wrong =
                |_| Error::Usage(format!("the number of test threads is `{threads}`, not a number above 0"));
            options.test_threads = Some(threads.parse::<NonZeroUsize>().map_err(wrong)?.get());
        }
        Ok(arguments)
    }

    fn parse(mut words: impl Iterator<Item = String>) -> Self {
        let mut known = Vec::from_iter(words.next());
        let (mut filters, mut quiet, mut nocapture) = (Vec::new(), false, false);
        while let Some(word) = words.next() {
            match word.as_str() {
                "--" => filters.extend(&mut words),
                "--nocapture" | "--no-capture" => nocapture = true,
                "--quiet" | "-q" => quiet = true,
                option if TAKING_A_VALUE.contains(&option) => {
                    known.extend([word].into_iter().chain(words.next()))
                }
                option if option.starts_with('-') => known.push(word),
                _ => filters.push(word),
            }
        }
        let mut options = libtest_mimic::Arguments::from_iter(known);
        options.nocapture = nocapture;
        options.quiet = quiet && options.format.is_none();
        Self { options, filters }
    }

    /// The same options, but filtering out just the [`filtered_out`] trials.
    pub fn for_libtest_mimic(&self) -> libtest_mimic::Arguments {
        libtest_mimic::Arguments { exact: true, skip: vec![String::new()], ..self.options.clone() }
    }

    fn matches(&self, patterns: &[String], name: &str) -> bool {
        patterns
            .iter()
            .any(|pattern| if self.options.exact { name == pattern } else { name.contains(pattern) })
    }

    pub fn skips(&self, name: &str) -> bool {
        self.matches(&self.options.skip, name)
    }

    /// The arguments that keep tests from judging, as `cargo test` takes them.
    pub fn skipping(&self) -> Vec<String> {
        let skips = self.options.skip.iter().flat_map(|pattern| ["--skip", pattern]);
        let exact = (self.options.exact && !self.options.skip.is_empty()).then_some("--exact");
        skips.chain(exact).map(String::from).collect()
    }

    pub fn selects(&self, name: &str, ignored: bool) -> bool {
        (self.filters.is_empty() || self.matches(&self.filters, name))
            && !self.skips(name)
            && (ignored || !self.options.ignored)
    }

    pub fn runs(&self, name: &str, ignored: bool) -> bool {
        self.selects(name, ignored) && !(ignored && self.reports_ignored())
    }

    /// Whether an ignored test is shown as such, rather than run or listed.
    pub fn reports_ignored(&self) -> bool {
        !(self.options.ignored || self.options.include_ignored || self.options.list)
    }

    pub fn has_one_thread(&self) -> bool {
        self.options.test_threads == Some(1)
    }

    pub fn uncaptured(&self) -> bool {
        self.options.nocapture
    }

    pub fn shows_output(&self) -> bool {
        self.options.show_output
    }

    /// Where text for people goes.
    pub fn terminal(&self) -> Box<dyn io::Write> {
        let color = match self.options.color.unwrap_or_default() {
            ColorSetting::Auto => ColorChoice::Auto,
            ColorSetting::Always => ColorChoice::Always,
            ColorSetting::Never => ColorChoice::Never,
        };
        match self.options.format {
            Some(FormatSetting::Json) => Box::new(AutoStream::new(io::stderr(), color)),
            _ => Box::new(AutoStream::new(io::stdout(), color)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_selected_as_libtest_selects_them() {
        for (line, expected) in [
            ("", "a::one a::two mutants"),
            ("one two --no-capture", "a::one a::two"),
            ("--skip mutants -q --format pretty --test-threads 2", "a::one a::two"),
            ("--skip=one a::", "a::two"),
            ("one mutants --exact", "mutants"),
            ("--exact --skip one", "a::one a::two mutants"),
            ("--ignored", "slow"),
            ("--include-ignored -- o", "a::one a::two slow"),
        ] {
            let arguments =
                Arguments::parse(["test"].into_iter().chain(line.split_whitespace()).map(String::from));
            let names = ["a::one", "a::two", "slow", "mutants"].into_iter();
            let running: Vec<_> = names.filter(|&name| arguments.runs(name, name == "slow")).collect();
            assert_eq!(running.join(" "), expected, "{line}");
        }
    }
}
