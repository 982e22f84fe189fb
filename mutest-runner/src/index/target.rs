//! A test target, named as reports name it.

use cargo_metadata::TargetKind;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub package: String,
    pub kind: Kind,
}

/// In the order in which `cargo test` runs them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Lib,
    Bin(String),
    Test(String),
    Bench(String),
    Example(String),
    Doc,
}

impl Kind {
    /// `None` for a build script.
    pub fn of(target: &cargo_metadata::Target) -> Option<Self> {
        let name = target.name.clone();
        Some(match target.kind.first()? {
            TargetKind::CustomBuild => return None,
            TargetKind::Bin => Self::Bin(name),
            TargetKind::Test => Self::Test(name),
            TargetKind::Bench => Self::Bench(name),
            TargetKind::Example => Self::Example(name),
            _ => Self::Lib,
        })
    }

    pub fn flag(&self) -> String {
        format!("--{}", self.to_string().replacen('/', "=", 1))
    }

    /// Whether the flag picks a target of this package.
    pub fn is_in(&self, package: &cargo_metadata::Package) -> bool {
        let wanted = if *self == Self::Doc { &Self::Lib } else { self };
        package.targets.iter().any(|target| Self::of(target).as_ref() == Some(wanted))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lib => write!(formatter, "lib"),
            Self::Bin(name) => write!(formatter, "bin/{name}"),
            Self::Test(name) => write!(formatter, "test/{name}"),
            Self::Bench(name) => write!(formatter, "bench/{name}"),
            Self::Example(name) => write!(formatter, "example/{name}"),
            Self::Doc => write!(formatter, "doc"),
        }
    }
}

impl Target {
    /// The target of one of these packages that a report calls `label`.
    pub fn find(label: &str, packages: &[cargo_metadata::Package]) -> Option<Self> {
        let (name, kind) = label.split_once(' ')?;
        let package = packages.iter().find(|package| package.name == name)?;
        // A harness knows its target only by the crate's name, which has no hyphens.
        let is_it = |other: &Kind| other.to_string().replace('-', "_") == kind.replace('-', "_");
        let kind = package.targets.iter().filter_map(Kind::of).chain([Kind::Doc]).find(is_it)?;
        Some(Self { package: name.into(), kind })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.package, self.kind)
    }
}
