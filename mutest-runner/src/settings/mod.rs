//! `mutest.toml`, overridden by `MUTEST_<KEY>` variables.

mod services;

pub use services::{Address, SLOT_VARIABLE, Service};

use crate::{
    error::{Error, Result},
    name_filter::{self, Pattern, PeerPatterns},
    reading,
    report::Format,
};
use mutest_core::mutant::{Noise, Operator};
use serde::Deserialize;
use std::{
    num::{NonZeroU64, NonZeroUsize},
    path::{Path, PathBuf},
    str::FromStr,
    time::{Duration, Instant},
};

pub const FILE_NAME: &str = "mutest.toml";
const LIST_KEYS: [&str; 9] = [
    "format",
    "writable",
    "connect",
    "operators",
    "exclude",
    "exclude_tests",
    "serial",
    "skip_calls",
    "allow_noise",
];

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(rename = "break")]
    pub break_at: Option<Percent>,
    /// Where reports go. A relative path starts at the workspace root.
    pub out: Option<PathBuf>,
    /// The files that are written beside `report.json` and `report.html`.
    pub format: Vec<Format>,
    pub isolation: Isolation,
    pub jobs: Option<NonZeroUsize>,
    /// How long one test may run under a mutant, in place of a limit derived from its trace.
    pub timeout: Option<Seconds>,
    /// Mebibytes of memory that one test process may use.
    pub memory: NonZeroU64,
    pub operators: Vec<Operator>,
    /// Files whose mutants are left out.
    pub exclude: Vec<Glob>,
    /// If there are any, only the functions that match one are mutated.
    #[serde(deserialize_with = "name_filter::patterns")]
    pub function: Vec<Pattern>,
    #[serde(deserialize_with = "name_filter::patterns")]
    pub exclude_function: Vec<Pattern>,
    #[serde(skip)]
    pub peer_patterns: PeerPatterns,
    /// Whether the command judges what no switch reaches, with a rebuild for each mutant.
    pub rebuild: bool,
    /// Tests that judge nothing.
    pub exclude_tests: Vec<Glob>,
    /// Tests that must run alone.
    pub serial: Vec<Glob>,
    /// Functions and methods whose arguments are not mutated.
    pub skip_calls: Vec<String>,
    /// The rules against noise that are switched off.
    pub allow_noise: Vec<Noise>,
    /// More paths that tests may write to under a mutant. A relative one starts at the workspace root.
    pub writable: Vec<PathBuf>,
    /// The outside services that tests may reach under a mutant.
    pub connect: Vec<Service>,
    /// A shell command that puts those services back.
    pub reset: Option<String>,
    /// How many copies of the services there are.
    pub slots: NonZeroUsize,
    /// Whether the system limits where a mutant can write and connect.
    pub confine: bool,
    /// The seed for property tests.
    pub seed: u64,
    pub doctests: bool,
    /// Whether the verdicts of earlier runs stand, where nothing that they rest on has changed.
    pub incremental: bool,
    #[serde(skip)]
    pub time: Option<TimeLimit>,
    /// Lists the harness's `mutants` test as ignored.
    pub opt_in: bool,
    /// The root of the workspace that these were read for.
    #[serde(skip)]
    pub workspace: PathBuf,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            break_at: None,
            out: None,
            format: Vec::new(),
            isolation: Isolation::default_on(std::env::consts::OS),
            jobs: None,
            timeout: None,
            memory: const { NonZeroU64::new(2048).unwrap() },
            operators: Operator::ALL.to_vec(),
            exclude: Vec::new(),
            function: Vec::new(),
            exclude_function: Vec::new(),
            peer_patterns: PeerPatterns::default(),
            rebuild: false,
            exclude_tests: Vec::new(),
            serial: Vec::new(),
            skip_calls: Vec::new(),
            allow_noise: Vec::new(),
            writable: Vec::new(),
            connect: Vec::new(),
            reset: None,
            slots: NonZeroUsize::MIN,
            confine: true,
            seed: 1,
            doctests: true,
            incremental: false,
            time: None,
            opt_in: false,
            workspace: PathBuf::new(),
        }
    }
}

impl Settings {
    /// Reads the package's `mutest.toml`, or else the workspace's, and then the environment.
    pub fn load(package: &Path, workspace: &Path) -> Result<Self> {
        let folder = if package.join(FILE_NAME).exists() { package } else { workspace };
        let text = reading::text_or_empty(&folder.join(FILE_NAME))?;
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.to_string_lossy().into_owned()))
        });
        crate::secrets::learn_dotenv_files(package);
        let mut settings = Self::parse(&text, variables)?;
        settings.out = settings.out.map(|out| workspace.join(out));
        settings.workspace = workspace.into();
        Ok(settings)
    }

    fn parse(text: &str, variables: impl Iterator<Item = (String, String)>) -> Result<Self> {
        let in_file = |error| Error::Usage(format!("{FILE_NAME}: {error}"));
        let mut settings: Self = toml::from_str(text).map_err(in_file)?;
        let mut table: toml::Table = toml::from_str(text).map_err(in_file)?;
        for (name, text) in variables.filter(|(name, text)| !text.is_empty() && name != SLOT_VARIABLE) {
            let Some(key) = name.strip_prefix("MUTEST_").map(str::to_lowercase) else { continue };
            table.insert(key.clone(), variable_value(&key, &text));
            settings = table.clone().try_into().map_err(|error: toml::de::Error| {
                // A service's address may come with a password.
                let shown = if key == "connect" { name.clone() } else { format!("{name}={text}") };
                Error::Usage(format!("{shown}: {}", error.message()))
            })?;
        }
        Ok(settings)
    }

    pub fn jobs(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    pub fn excludes_test(&self, name: &str) -> bool {
        self.exclude_tests.iter().any(|glob| glob.matches_test(name))
    }

    pub fn excludes_file(&self, file: &str) -> bool {
        self.exclude.iter().any(|glob| glob.matches_file(file))
    }
}

fn variable_value(key: &str, text: &str) -> toml::Value {
    if LIST_KEYS.contains(&key) {
        return text.split(',').map(str::trim).collect::<Vec<_>>().into();
    }
    match (key, text) {
        ("out" | "function" | "exclude_function" | "reset", _) => text.into(),
        ("confine" | "doctests" | "incremental" | "rebuild" | "opt_in", "0" | "1") => (text == "1").into(),
        _ => text.parse().unwrap_or_else(|_| text.into()),
    }
}

/// How the harness keeps one test run's state from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    Fork,
    None,
    Process,
}

impl Isolation {
    /// Only on Linux is a fork known to be safe. macOS's own libraries start threads, and may crash in a fork.
    pub fn default_on(system: &str) -> Self {
        if system == "linux" { Self::Fork } else { Self::Process }
    }

    pub fn possible_on(self, system: &str) -> Result<Self> {
        const REFUSAL: &str = "`isolation = \"fork\"` is refused: Windows cannot fork. \
            Leave the setting out, or set MUTEST_ISOLATION=process.";
        if (self, system) == (Self::Fork, "windows") { Err(Error::Usage(REFUSAL.into())) } else { Ok(self) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Percent(pub f64);

impl TryFrom<f64> for Percent {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        if (0.0..=100.0).contains(&value) {
            return Ok(Self(value));
        }
        Err(format!("{value} is not a percentage from 0 to 100"))
    }
}

impl FromStr for Percent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        number(text)?.try_into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        if value > 0.0 && value <= 86_400.0 {
            return Ok(Self(Duration::from_secs_f64(value)));
        }
        Err(format!("{value} is not a number of seconds above 0 and up to 86400"))
    }
}

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        number(text)?.try_into()
    }
}

/// How long a whole run may take.
#[derive(Clone, Copy, Debug)]
pub struct TimeLimit {
    pub allowed: Duration,
    /// When judging stops, which leaves a little for the reports.
    pub ends: Instant,
}

impl TimeLimit {
    pub fn from_now(Seconds(allowed): Seconds) -> Self {
        Self { allowed, ends: Instant::now() + allowed - Duration::from_secs(1).min(allowed / 20) }
    }
}

fn number(text: &str) -> Result<f64, String> {
    text.parse().map_err(|_| format!("`{text}` is not a number"))
}

/// A pattern for files or for test names.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Glob(glob::Pattern);

impl Glob {
    /// A pattern with a `/` starts at the workspace root, and one without matches a name at any depth.
    /// Matching a folder matches all that is in it.
    pub fn matches_file(&self, file: &str) -> bool {
        let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        if self.as_str().contains('/') {
            Path::new(file).ancestors().any(|path| self.0.matches_path_with(path, options))
        } else {
            file.split('/').any(|name| self.0.matches(name))
        }
    }

    /// Matches a test's whole name, or its end from any `::` on.
    pub fn matches_test(&self, name: &str) -> bool {
        self.0.matches(name) || name.match_indices("::").any(|(at, _)| self.0.matches(&name[at + 2..]))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for Glob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pattern = glob::Pattern::new(text.trim_start_matches("./").trim_end_matches('/'));
        pattern.map(Self).map_err(|error| format!("`{text}` is not a glob: {}", error.msg))
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_linux_forks_unasked_and_windows_never() {
        let systems = ["linux", "macos", "windows"];
        assert_eq!(
            systems.map(Isolation::default_on),
            [Isolation::Fork, Isolation::Process, Isolation::Process]
        );
        assert_eq!(systems.map(|it| Isolation::Fork.possible_on(it).is_ok()), [true, true, false]);
        assert!(Isolation::None.possible_on("windows").is_ok());
    }

    fn parse(text: &str, variables: &[(&str, &str)]) -> Result<Settings> {
        Settings::parse(text, variables.iter().map(|&(name, value)| (name.into(), value.into())))
    }

    #[test]
    fn variables_override_the_file() {
        let variables = [("MUTEST_BREAK", "72.5"), ("MUTEST_OPERATORS", "body, logic"), ("MUTEST_OUT", "7")];
        let settings = parse("\u{feff}break = 90\r\nisolation = 'none'\r\n", &variables).unwrap();
        assert_eq!(settings.break_at, Some(Percent(72.5)));
        assert_eq!(settings.isolation, Isolation::None);
        assert_eq!(settings.operators, [Operator::Body, Operator::Logic]);
        assert_eq!(settings.out, Some("7".into()));
    }

    #[test]
    fn services_come_from_variables_too_and_a_slot_is_no_setting() {
        let connect = ("MUTEST_CONNECT", "[::1]:5432, ./shop.sock,@bus");
        let variables = [connect, ("MUTEST_RESET", "true"), ("MUTEST_SLOTS", "4"), ("MUTEST_SLOT", "3")];
        let settings = parse("", &variables).unwrap();
        let services = [
            Service::Host("[::1]:5432".into()),
            Service::Socket("./shop.sock".into()),
            Service::Abstract("bus".into()),
        ];
        assert_eq!(settings.connect, services);
        assert_eq!((settings.reset.as_deref(), settings.slots.get()), (Some("true"), 4));
    }

    #[test]
    fn every_key_of_the_first_release_keeps_its_meaning() {
        let it = parse(include_str!("../../tests/cli/reports/released/mutest.toml"), &[]).unwrap();
        assert_eq!((it.break_at, it.isolation), (Some(Percent(12.5)), Isolation::Process));
        assert_eq!((it.jobs(), it.memory.get(), it.seed, it.doctests, it.opt_in), (2, 1024, 7, false, true));
        assert_eq!(it.timeout, Some(Seconds(Duration::from_secs(30))));
        assert!(it.excludes_file("src/generated/a.rs") && it.operators.len() == 7);
        assert!(it.exclude_tests[0].matches_test("a::slow") && it.serial[0].matches_test("picks_one"));
        assert_eq!((it.out, it.skip_calls), (Some("target/reports".into()), vec!["with_capacity".into()]));
    }

    #[test]
    fn a_bad_setting_names_itself_and_the_valid_ones() {
        for (text, variable, expected) in [
            ("brake = 1", ("", ""), ["brake", "`break`"]),
            ("break = 101", ("", ""), ["101", "0 to 100"]),
            ("connect = ['5432']", ("", ""), ["`5432`", "127.0.0.1:5432"]),
            ("connect = ['db:0']", ("", ""), ["`db:0`", "host and port"]),
            ("", ("MUTEST_CONNECT", "postgres://ann:pw@db"), ["MUTEST_CONNECT: ", "no URL"]),
            ("slots = 0", ("", ""), ["slots", "nonzero"]),
            ("", ("MUTEST_ISOLATON", "fork"), ["MUTEST_ISOLATON", "`isolation`"]),
            ("", ("MUTEST_ISOLATION", "frok"), ["frok", "`process`"]),
        ] {
            let message = parse(text, &[variable]).unwrap_err().to_string();
            assert!(expected.iter().all(|part| message.contains(part)), "{message}");
        }
    }

    #[test]
    fn globs_match_names_folders_and_paths() {
        let matches = |glob: &str| glob.parse::<Glob>().unwrap().matches_file("src/db/pool.rs");
        assert_eq!(["pool.rs", "src/db/", "src/**/*.rs", "db"].map(matches), [true; 4]);
        assert_eq!(["src/*.rs", "db/pool.rs", "pool"].map(matches), [false; 3]);
    }
}
