//! The packages that only benchmarks need. Cargo builds them for any test, which can take longer than judging.
//!
//! Cargo still resolves them, so the other packages keep their features. Each is compiled from an empty
//! file, and no member is told of it, so a wrong guess ends in a compile error and never in a verdict.

use super::sources::rust_texts;
use crate::{
    output,
    workspace::{Workspace, folder_of},
};
use cargo_metadata::{Dependency, DependencyKind, Package};
use regex_lite::Regex;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

#[derive(Default)]
pub struct BenchOnly {
    /// Each as `name@version`.
    pub packages: BTreeSet<String>,
    /// The names by which members know them.
    pub crates: BTreeSet<String>,
}

/// A package's name and version.
type Node<'a> = (&'a str, &'a str);

impl BenchOnly {
    pub fn find(workspace: &Workspace, mirror: &Path) -> Self {
        let selection = &workspace.selection;
        if selection.benches || selection.all_targets || !selection.bench.is_empty() {
            return Self::default();
        }
        let unused = |member| unused_by_tests(member).into_iter().map(move |it| (&**member.name, it));
        let unused = Vec::from_iter(workspace.members.iter().flat_map(unused));
        let Some(tree) = (!unused.is_empty()).then(|| tree(workspace, mirror)).flatten() else {
            return Self::default();
        };
        let members = Vec::from_iter(workspace.members.iter().map(|member| &**member.name));
        let links = Vec::from_iter(unused.iter().map(|(member, to)| (*member, &*to.name)));
        let unneeded = unneeded(&tree, &members, &links);
        let hidden = unused.iter().filter(|(_, to)| unneeded.iter().any(|(name, _)| *name == to.name));
        let found = Self {
            packages: unneeded.iter().map(|(name, version)| format!("{name}@{version}")).collect(),
            crates: hidden.map(|(_, to)| crate_name(to)).collect(),
        };
        output::log(format_args!("to build as empty what only benchmarks need: {:?}", found.packages));
        found
    }
}

/// The packages of the build, a line for each. If cargo fails here, the build will say why.
fn tree(workspace: &Workspace, mirror: &Path) -> Option<String> {
    let mut cargo = workspace.toolchain.configuration.cargo();
    cargo
        .args(["tree", "--prefix=depth", "--format= {p}", "--color=never"])
        .args(workspace.arguments_for(mirror))
        .args(workspace.exact_selection().package_arguments());
    output::log_command(&cargo);
    let answer = cargo.output().ok().filter(|answer| answer.status.success())?;
    String::from_utf8(answer.stdout).ok()
}

/// What the members do not lead to, once the links from these members to these names are cut.
fn unneeded<'a>(tree: &'a str, members: &[&str], cut: &[(&str, &str)]) -> Vec<Node<'a>> {
    let (mut uses, mut path) = (BTreeMap::<Node, Vec<Node>>::new(), Vec::<Node>::new());
    let entry = |line: &'a str| {
        let mut words = line.split(' ');
        Some((words.next()?.parse().ok()?, (words.next()?, words.next()?.strip_prefix('v')?)))
    };
    for (depth, package) in tree.lines().filter_map(entry) {
        path.truncate(depth);
        if let Some(user) = path.last().filter(|user| depth > 1 || !cut.contains(&(user.0, package.0))) {
            uses.entry(*user).or_default().push(package);
        }
        uses.entry(package).or_default();
        path.push(package);
    }
    let mut open = Vec::from_iter(uses.keys().copied().filter(|(name, _)| members.contains(name)));
    while let Some(needed) = open.pop() {
        open.extend(uses.remove(&needed).into_iter().flatten());
    }
    uses.into_keys().collect()
}

/// The dev-dependencies that a member's benchmarks name, and its other code does not.
fn unused_by_tests(member: &Package) -> Vec<&Dependency> {
    let benches = Vec::from_iter(rust_texts(&folder_of(member).join("benches")));
    if benches.is_empty() || member.targets.iter().any(|target| target.is_bench() && target.test) {
        return Vec::new();
    }
    let is_for_development = |name: &str| {
        member.dependencies.iter().all(|it| it.name != name || it.kind == DependencyKind::Development)
    };
    let mut candidates: Vec<_> = (member.dependencies.iter().filter(|to| is_for_development(&to.name)))
        .filter_map(|to| {
            let name = crate_name(to);
            Some((to, Regex::new(&format!(r"\b{name}\s*::|\b(use|crate)\s+{name}\b")).ok()?))
        })
        .collect();
    let names = |text: &str, (to, mention): &(&Dependency, Regex)| {
        text.contains(&crate_name(to)) && mention.is_match(text)
    };
    candidates.retain(|it| benches.iter().any(|text| names(text, it)));
    if !candidates.is_empty() {
        for text in ["src", "tests", "examples"].iter().flat_map(|it| rust_texts(&folder_of(member).join(it)))
        {
            candidates.retain(|it| !names(&text, it));
        }
    }
    candidates.into_iter().map(|(to, _)| to).collect()
}

fn crate_name(dependency: &Dependency) -> String {
    dependency.rename.as_ref().unwrap_or(&dependency.name).replace('-', "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_that_anything_else_needs_is_built() {
        let tree = "0 app v1.0.0 (/app)\n1 bench v1.0.0\n2 dice v1.0.0\n3 seed v1.0.0\n2 log v1.0.0\n\
            2 plot v1.0.0 (proc-macro)\n1 dice v2.0.0\n1 helper v1.0.0 (/helper)\n2 log v1.0.0\n\
            1 prop v1.0.0\n2 dice v1.0.0 (*)\n";
        let (members, cut) = (["app", "helper"], [("app", "bench"), ("app", "dice"), ("app", "helper")]);
        assert_eq!(
            unneeded(tree, &members, &cut),
            [("bench", "1.0.0"), ("dice", "2.0.0"), ("plot", "1.0.0")]
        );
        assert_eq!(unneeded(tree, &members, &[]), []);
    }
}
