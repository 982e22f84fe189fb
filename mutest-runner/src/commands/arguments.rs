//! Every command and flag. The comments are the help text.

use super::selection::SelectionFlags;
use crate::{
    name_filter::Pattern,
    policy::shard::Shard,
    report::Format,
    settings::{Glob, Percent, Seconds},
};
use clap::{ArgGroup, Args, Parser, Subcommand};
use mutest_core::mutant::Operator;
use std::{num::NonZeroUsize, path::PathBuf};

const EXIT_CODES: &str = "\
Exit codes:
  0   Done, and every gate that was asked for holds. Survivors alone do not fail a run
  1   Wrong usage, settings or input
  2   A gate failed
  4   The unmutated code does not build, its tests fail, or there is nothing to mutate or no test to run
  70  A fault in mutest";

const COMPARE_EXIT_CODES: &str = "\
Exit codes:
  0   Every changed function was compared, and no difference was found
  1   Wrong usage, settings or input
  2   A difference was found
  3   None was found, but something that changed could not be compared
  4   One of the two versions does not build";

/// Finds the deliberate bugs that your tests miss. With no command, it does `run`.
#[derive(Parser)]
#[command(name = "cargo-mutest", bin_name = "cargo mutest", version, after_help = EXIT_CODES)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Log the commands that are started and what is decided
    #[arg(short, long, global = true)]
    pub verbose: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
pub enum Command {
    /// Judge the mutants with the tests
    #[command(after_help = EXIT_CODES)]
    Run(RunOptions),
    /// List the mutants that a run would try, building nothing
    List(ListOptions),
    /// Show all of the last run's survivors, its table and its score
    Results {
        #[command(flatten)]
        last: LastReport,
        #[command(flatten)]
        formats: Formats,
    },
    /// Show one mutant: its diff, tests and diagnosis
    Show {
        /// The mutant's id, or a unique prefix of it
        id: String,
        #[command(flatten)]
        last: LastReport,
    },
    /// Find tests that check nothing, and functions whose deletion no test notices
    Audit(AuditOptions),
    /// List the survivors as work items for a person or a coding agent
    Tasks {
        /// Print JSON, not Markdown
        #[arg(long)]
        json: bool,
        /// Give signatures, doc comments and inputs, but no bodies and no computed results
        #[arg(long)]
        blind: bool,
        #[command(flatten)]
        last: LastReport,
    },
    /// Find inputs that tell the survivors from the original, and print tests that kill them
    Suggest(super::suggest::SuggestOptions),
    /// Run the code before a change and after it on the same inputs, and show where they differ
    #[command(after_help = COMPARE_EXIT_CODES)]
    Compare(CompareOptions),
    /// Fail if a change leaves the code less tested than it found it
    #[command(after_help = EXIT_CODES)]
    Gate(GateOptions),
    /// Run the gate as a coding agent's stop hook: JSON in, and a reason to go on out
    Hook(HookOptions),
    /// Record equivalent mutants in mutest-accepted.toml
    Accept {
        /// Each mutant's id, or a unique prefix of it
        #[arg(value_name = "ID", required = true, value_delimiter = ',')]
        ids: Vec<String>,
        /// Why no test can tell it from the original
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: String,
        #[command(flatten)]
        last: LastReport,
    },
    /// Check that the tests and assertions added since a revision fail on that revision's code
    Red {
        /// The revision before the fix
        #[arg(long, value_name = "REV")]
        since: String,
        /// Only the tests whose names contain one of these
        #[arg(value_name = "TEST")]
        filters: Vec<String>,
        #[command(flatten)]
        selection: SelectionFlags,
    },
    /// Check the last run's verdicts by editing a copy of the source and rebuilding
    Verify {
        /// Check only this many
        #[arg(long, value_name = "N")]
        sample: Option<NonZeroUsize>,
        #[command(flatten)]
        last: LastReport,
    },
    /// Join the reports of a run's shards
    Merge(MergeOptions),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Set a package up for mutation testing inside `cargo test`
    Init {
        /// Annotate only the modules in these files or folders
        #[arg(value_name = "FILE")]
        modules: Vec<PathBuf>,
        /// The package to set up
        #[arg(short, long, value_name = "NAME")]
        package: Option<String>,
        /// Path to Cargo.toml
        #[arg(long, value_name = "PATH")]
        manifest_path: Option<PathBuf>,
    },
}

#[derive(Args)]
#[command(group(ArgGroup::new("again").args(["mutants", "survivors"]).conflicts_with_all(["since", "in_diff", "shard", "baseline"])))]
pub struct RunOptions {
    #[command(flatten)]
    pub filter: Filter,
    #[command(flatten)]
    pub part: Part,
    /// Judge just this mutant again, and fail unless a test detects it. Repeatable
    #[arg(
        long = "mutant",
        value_name = "ID",
        value_delimiter = ',',
        conflicts_with = "files",
        help_heading = "Mutants"
    )]
    pub mutants: Vec<String>,
    /// Judge the last report's undetected mutants again
    #[arg(long, help_heading = "Mutants")]
    pub survivors: bool,
    /// With --mutant or --survivors, print only the verdicts
    #[arg(long, requires = "again", help_heading = "Mutants")]
    pub blind: bool,
    /// With --mutant or --survivors, start from this report
    #[arg(long, value_name = "FILE", requires = "again", help_heading = "Mutants")]
    pub report: Option<PathBuf>,
    /// Reuse each earlier verdict if nothing that it rests on has changed
    #[arg(long, conflicts_with = "again", help_heading = "Judging")]
    pub incremental: bool,
    /// Stop in this time, build included, and estimate the score from a fair sample
    #[arg(
        long,
        value_name = "SECONDS",
        conflicts_with = "again",
        allow_negative_numbers = true,
        help_heading = "Judging"
    )]
    pub time: Option<Seconds>,
    #[command(flatten)]
    pub gates: Gates,
    #[command(flatten)]
    pub formats: Formats,
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub selection: SelectionFlags,
}

#[derive(Args)]
pub struct ListOptions {
    /// List the mutants that are not made, each with the reason
    #[arg(long, conflicts_with = "shard")]
    pub withheld: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub filter: Filter,
    #[command(flatten)]
    pub part: Part,
    #[command(flatten)]
    pub selection: SelectionFlags,
}

#[derive(Args)]
pub struct AuditOptions {
    /// Fail if there is any finding
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub filter: Filter,
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub selection: SelectionFlags,
}

#[derive(Args)]
pub struct CompareOptions {
    /// Compare the working tree with the merge base of this revision and HEAD
    #[arg(long, value_name = "REV")]
    pub since: String,
    /// Compare only the changes in these source files or folders
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Search for at most this long, besides the builds
    #[arg(long, value_name = "SECONDS", default_value = "60", allow_negative_numbers = true)]
    pub time: Seconds,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// For each difference, add a test that pins the old behaviour
    #[arg(long)]
    pub write: bool,
    /// How many processes run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub selection: SelectionFlags,
}

#[derive(Args)]
pub struct GateOptions {
    /// Compare the working tree with the merge base of this revision and HEAD
    #[arg(long, value_name = "REV")]
    pub since: String,
    /// Print every finding and all the advice as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub strictness: Strictness,
    #[command(flatten)]
    pub formats: Formats,
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub selection: SelectionFlags,
}

#[derive(Args)]
pub struct HookOptions {
    /// Compare the working tree with the merge base of this revision [default: the main branch]
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
    /// Answer within this time, build included
    #[arg(long, value_name = "SECONDS", default_value = "55", allow_negative_numbers = true)]
    pub time: Seconds,
    #[command(flatten)]
    pub strictness: Strictness,
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub selection: SelectionFlags,
}

#[derive(Args)]
pub struct Strictness {
    /// List new skips, acceptances, exclusions and looser settings, but let them pass
    #[arg(long)]
    pub allow_exemptions: bool,
    /// Also fail on a new undetected mutant that the search could not tell from the original
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args)]
pub struct MergeOptions {
    /// Each shard's report.json, or its folder
    #[arg(value_name = "REPORT", required = true)]
    pub reports: Vec<PathBuf>,
    /// Write the joined report to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Path to the Cargo.toml whose settings apply
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    #[command(flatten)]
    pub gates: Gates,
    #[command(flatten)]
    pub formats: Formats,
}

#[derive(Args)]
pub struct Filter {
    /// Mutate only these source files or folders, or FILE:LINE or FILE:FROM-TO
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Leave out the files that match, as well as those of the `exclude` setting. Repeatable
    #[arg(long, value_name = "GLOB", help_heading = "Mutants")]
    pub exclude: Vec<Glob>,
    /// Mutate only the functions whose names match, such as `^parse_` or `Cart::`. Repeatable
    #[arg(long, value_name = "REGEX", help_heading = "Mutants")]
    pub function: Vec<Pattern>,
    /// Leave out the functions whose names match, as well as those of the setting. Repeatable
    #[arg(long, value_name = "REGEX", help_heading = "Mutants")]
    pub exclude_function: Vec<Pattern>,
    /// Also take constants, macros and all else that no switch reaches, at a rebuild for each mutant
    #[arg(long, help_heading = "Mutants")]
    pub rebuild: bool,
    /// Use only these: comparison, arithmetic, logic, literal, body, statement, method, variable, argument,
    /// variant, error, character, pattern, format, table, call
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = operator, help_heading = "Mutants")]
    pub operators: Vec<Operator>,
}

fn operator(name: &str) -> Result<Operator, String> {
    name.trim().parse()
}

#[derive(Args)]
pub struct Part {
    /// Take the lines changed since the merge base with REV, and the code that changed tests reach or reached
    #[arg(long, value_name = "REV", conflicts_with = "in_diff", help_heading = "Mutants")]
    pub since: Option<String>,
    /// Take the lines that this unified diff changes; `-` is standard input
    #[arg(long, value_name = "FILE", help_heading = "Mutants")]
    pub in_diff: Option<PathBuf>,
    /// Take one of N equal parts, counting from 1
    #[arg(long, value_name = "K/N", help_heading = "Mutants")]
    pub shard: Option<Shard>,
}

#[derive(Args)]
pub struct Gates {
    /// Fail if the score is below this
    #[arg(long = "break", value_name = "PERCENT", allow_negative_numbers = true, help_heading = "Gates")]
    pub break_at: Option<Percent>,
    /// Fail if anything is less well tested than in this earlier report
    #[arg(long, value_name = "FILE", help_heading = "Gates")]
    pub baseline: Option<PathBuf>,
}

#[derive(Args)]
pub struct Judging {
    /// How many tests run at once [default: one for each core, and more if they sleep]
    #[arg(short, long, value_name = "N", help_heading = "Judging")]
    pub jobs: Option<NonZeroUsize>,
    /// Judge without doctests
    #[arg(long, help_heading = "Judging")]
    pub no_doctests: bool,
    /// How long one test may run under a mutant [default: derived from its unmutated run]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, help_heading = "Judging")]
    pub timeout: Option<Seconds>,
    /// Write the reports to this folder [default: target/mutest]
    #[arg(long, value_name = "DIR", help_heading = "Judging")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub struct Formats {
    /// Also write these beside the report: sarif, gitlab, html [default: the `format` setting]
    #[arg(long = "format", value_name = "LIST", value_delimiter = ',', help_heading = "Reports")]
    formats: Vec<Format>,
}

impl Formats {
    pub fn or(&self, setting: &[Format]) -> Vec<Format> {
        if self.formats.is_empty() { setting } else { &self.formats }.to_vec()
    }
}

#[derive(Args)]
pub struct LastReport {
    /// Read this report [default: the command's last, else the newest of a harness]
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Look for the last report in this folder. With --report, write any files there
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments, String> {
        Arguments::try_parse_from(["cargo-mutest"].into_iter().chain(line.split_whitespace()))
            .map_err(|it| it.to_string())
    }

    #[test]
    fn no_two_flags_of_a_command_clash() {
        <Arguments as clap::CommandFactory>::command().debug_assert();
    }

    #[test]
    fn run_is_the_default_command() {
        let flags = "src/a.rs --operators body,logic --shard 2/3 -p a --features b -- --skip slow";
        let Some(Command::Run(named)) = parse(&format!("run {flags}")).unwrap().command else { panic!() };
        for options in [named, parse(flags).unwrap().run] {
            assert_eq!(options.filter.files, [PathBuf::from("src/a.rs")]);
            assert_eq!(options.filter.operators, [Operator::Body, Operator::Logic]);
            assert_eq!(options.part.shard, Some(Shard { index: 2, count: 3 }));
            assert_eq!(options.selection.test_arguments, ["--skip", "slow"]);
        }
    }

    #[test]
    fn the_engine_reads_cargos_flags_as_the_command_does() {
        let flags = "--manifest-path=m --package=p --workspace --test-package=a,b --features=f --all-features \
            --no-default-features --lib --bins --bin=b --tests --test=t --examples --example=e --benches --bench=n \
            --all-targets --doc --target=x --release --profile=c --target-dir=d --locked --offline --frozen -r -Fa --all";
        for flag in flags.split_whitespace() {
            let read = crate::workspace::Selection::parse(&[flag.into()]).unwrap();
            assert_eq!(parse(flag).unwrap().run.selection.to_selection(), read, "{flag}");
        }
    }

    #[test]
    fn wrong_usage_names_the_cause() {
        for (line, cause) in [
            ("--operators logic,sums", "`sums`; the operators are comparison"),
            ("--break -1", "0 to 100"),
            ("--break NaN", "0 to 100"),
            ("--jobs 0", "--jobs"),
            ("--blind", "--mutant"),
            ("--mutant a --survivors", "cannot be used with"),
            ("--survivors --baseline b", "cannot be used with"),
            ("--since a --in-diff b", "cannot be used with"),
            ("accept a", "--reason"),
            ("merge --out a", "<REPORT>"),
        ] {
            let message = parse(line).err().unwrap();
            assert!(message.contains(cause), "{message}");
        }
    }
}
