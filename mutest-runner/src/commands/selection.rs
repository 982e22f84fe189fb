//! The flags that mutest shares with `cargo test`. The comments are the help text.

use crate::workspace::Selection;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
#[command(next_help_heading = "Packages, features and test targets")]
pub struct SelectionFlags {
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Package to mutate
    #[arg(short, long = "package", value_name = "NAME")]
    packages: Vec<String>,
    /// Run the tests of every member, and without -p mutate them all
    #[arg(long, alias = "all")]
    workspace: bool,
    /// Package whose tests judge, in place of the mutated packages' own
    #[arg(long = "test-package", value_name = "NAME", value_delimiter = ',')]
    test_packages: Vec<String>,
    /// Features to turn on, separated by commas or spaces
    #[arg(short = 'F', long, value_name = "FEATURES")]
    features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
    /// Judge by the library's unit tests
    #[arg(long)]
    lib: bool,
    /// Judge by the unit tests of all binaries
    #[arg(long)]
    bins: bool,
    /// Judge by the unit tests of this binary
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// Judge by every target that has `test = true`
    #[arg(long)]
    tests: bool,
    /// Judge by this integration test
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// Judge by the tests of all examples
    #[arg(long)]
    examples: bool,
    /// Judge by the tests of this example
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// Judge by all benchmarks, run as tests
    #[arg(long)]
    benches: bool,
    /// Judge by this benchmark, run as a test
    #[arg(long, value_name = "NAME")]
    bench: Vec<String>,
    /// Judge by every target but the doctests
    #[arg(long)]
    all_targets: bool,
    /// Judge by the doctests alone
    #[arg(long)]
    doc: bool,
    /// Build for this target, whose programs must run on this machine
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Build with the release profile
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    /// Build with this profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Directory for all that mutest and cargo generate
    #[arg(long, value_name = "DIR")]
    target_dir: Option<PathBuf>,
    /// Require that Cargo.lock stays as it is
    #[arg(long)]
    locked: bool,
    /// Run without the network
    #[arg(long)]
    offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    frozen: bool,
    /// Arguments for the test programs, such as filters
    #[arg(last = true, value_name = "TEST_ARGUMENTS")]
    pub test_arguments: Vec<String>,
}

impl SelectionFlags {
    pub fn to_selection(&self) -> Selection {
        Selection {
            manifest_path: self.manifest_path.clone(),
            packages: self.packages.clone(),
            workspace: self.workspace,
            test_packages: self.test_packages.clone(),
            features: self.features.clone(),
            all_features: self.all_features,
            no_default_features: self.no_default_features,
            lib: self.lib,
            bins: self.bins,
            bin: self.bin.clone(),
            tests: self.tests,
            test: self.test.clone(),
            examples: self.examples,
            example: self.example.clone(),
            benches: self.benches,
            bench: self.bench.clone(),
            all_targets: self.all_targets,
            doc: self.doc,
            target: self.target.clone(),
            release: self.release,
            profile: self.profile.clone(),
            target_dir: self.target_dir.clone(),
            locked: self.locked,
            offline: self.offline,
            frozen: self.frozen,
            test_arguments: self.test_arguments.clone(),
        }
    }
}
