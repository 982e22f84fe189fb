//! A temporary package that uses the harness.

use crate::support::{Outcome, Project, Report, repository};
use std::{fs, ops::Deref, path::Path, process::Command};

pub const SETUP: &str = "\
#[cfg(test)]
#[allow(unused_imports)]
#[macro_use]
extern crate mutest;
#[cfg(test)]
mutest::main!();
";

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Attribute,
    File,
}

pub struct Package {
    project: Project,
    name: String,
}

impl Deref for Package {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

/// The packages share this workspace's, to reuse its dependencies. So each needs a name of its own.
pub fn target_directory() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

/// The lines that declare the file module `name` for mutation.
pub fn file_module(name: &str) -> String {
    format!("#[cfg(not(test))]\npub mod {name};\n#[cfg(test)]\nmutest::mutate_file!(pub mod {name};);\n")
}

impl Package {
    /// A library with this source, and then the harness's lines.
    pub fn library(name: &str, source: &str) -> Self {
        let package = Self::with_manifest(Project::empty(), name, "2024");
        package.write("src/lib.rs", format!("{source}\n{SETUP}"));
        package
    }

    /// A copy of a folder in `tests/cases`, with each module of its library annotated.
    pub fn case(case: &str, name: &str, form: Form) -> Self {
        let project = Project::case(case);
        let manifest = project.read("Cargo.toml");
        let value = |key| manifest.split_once(key).map(|(_, rest)| rest);
        let package = Self::with_manifest(project, name, &value("edition = \"").unwrap()[..4]);
        let annotate = |line: &str| {
            let module = line.strip_prefix("pub mod ").and_then(|rest| rest.strip_suffix(';'));
            match (module, form) {
                (None, _) => format!("{line}\n"),
                (Some(module), Form::File) => file_module(module),
                (Some(module), Form::Attribute) => {
                    let path = format!("src/{module}.rs");
                    let content = package.read(&path);
                    fs::remove_file(package.root.join(path)).unwrap();
                    format!("#[cfg_attr(test, mutest::mutate)]\npub mod {module} {{\n{content}}}\n")
                }
            }
        };
        package.write(
            "src/lib.rs",
            package.read("src/lib.rs").lines().map(annotate).collect::<String>() + SETUP,
        );
        package
    }

    pub fn with_manifest(project: Project, name: &str, edition: &str) -> Self {
        let manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"{edition}\"\n\n\
             [workspace]\n\n[profile.dev]\ndebug = false\n\n[lib]\nharness = false\ndoctest = false\n\n\
             [dev-dependencies]\nmutest = {{ path = {:?} }}\n",
            repository()
        );
        project.write("Cargo.toml", manifest);
        project.write("Cargo.lock", fs::read(repository().join("Cargo.lock")).unwrap());
        let _ = fs::remove_dir_all(target_directory().join(format!("mutest/{name}-lib")));
        Self { project, name: name.into() }
    }

    /// Appends to the manifest, whose last table is `[dev-dependencies]`.
    pub fn add_to_manifest(&self, lines: &str) {
        self.write("Cargo.toml", self.read("Cargo.toml") + lines);
    }

    pub fn cargo(&self, line: &str) -> Command {
        let mut cargo = self.command(env!("CARGO"));
        cargo.args(line.split_whitespace()).env("CARGO_TARGET_DIR", target_directory());
        cargo.env("CARGO_INCREMENTAL", "0").env("RUST_BACKTRACE", "0");
        for name in ["CI", "RUST_TEST_THREADS", "RUST_TEST_NOCAPTURE", "RUST_MIN_STACK"] {
            cargo.env_remove(name);
        }
        cargo
    }

    /// `cargo test`, with these arguments for the harness.
    pub fn test(&self, arguments: &str) -> Outcome {
        self.test_with(&[], arguments)
    }

    pub fn test_with(&self, variables: &[(&str, &str)], arguments: &str) -> Outcome {
        let mut outcome =
            Outcome::of(self.cargo(&format!("test -- {arguments}")).envs(variables.iter().copied()));
        // libtest-mimic pads the names.
        while outcome.stdout.contains("  ... ") {
            outcome.stdout = outcome.stdout.replace("  ... ", " ... ");
        }
        outcome
    }

    pub fn report(&self) -> Report {
        self.report_of("lib")
    }

    pub fn report_of(&self, target: &str) -> Report {
        self.report_at(&format!("{}/mutest/{}-{target}/report.json", target_directory().display(), self.name))
    }
}
