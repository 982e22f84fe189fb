//! What can rest on a changed file that is no module. Unless it is known to be harmless, anything can.

use crate::{
    change::ChangedFile,
    index::{Index, doctests::examples},
    policy::accepted,
    settings,
};
use toml::{Table, Value};

/// Files for people, for git, for code hosts and for other tools, by the start of their names.
const NOT_FOR_TESTS: &str = ". README LICENSE LICENCE COPYING NOTICE CHANGELOG AUTHORS CODEOWNERS UNLICENSE \
    rustfmt.toml clippy.toml deny.toml Dockerfile Makefile justfile Justfile renovate";
/// Of the files whose names start with a dot, these reach the build or the tests.
const HIDDEN_INPUTS: [&str; 6] =
    [".cargo/config", ".config/", ".env", ".sqlx/", ".gitmodules", ".gitattributes"];
/// The keys of `[package]` that decide what is built, by their starts.
const BUILDING_KEYS: [&str; 6] = ["auto", "build", "edition", "links", "name", "resolver"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Anything,
    /// It also decides which tests are built.
    Targets,
    /// It lies in a `tests/` folder.
    TestData,
    /// It is documentation whose examples run.
    Doctests,
}

pub fn among(changes: &[ChangedFile], before: &Index, after: &Index) -> Vec<(String, Input)> {
    let (old_modules, new_modules) = (before.texts(), after.texts());
    let quoted = &before.graph().quoted() | &after.graph().quoted();
    let input = |file: &ChangedFile| {
        let name = file.path.rsplit('/').next().unwrap_or_default();
        let is_module = old_modules.contains_key(&file.old_path) || new_modules.contains_key(&file.path);
        let is_removed = file.new_text.is_none() || file.path != file.old_path;
        let texts = [&file.old_text, &file.new_text].map(|text| text.as_deref().unwrap_or_default());
        let differ_in = |part: fn(Table) -> Table| {
            part(texts[0].parse().unwrap_or_default()) != part(texts[1].parse().unwrap_or_default())
        };
        match name {
            "Cargo.toml" if differ_in(targets) => Some(Input::Targets),
            "Cargo.toml" => differ_in(all_that_builds).then_some(Input::Anything),
            "Cargo.lock" => differ_in(fetched_packages).then_some(Input::Anything),
            settings::FILE_NAME | accepted::FILE_NAME if tests_folder(&file.path).is_none() => None,
            // It may have been the root of a target.
            _ if name.ends_with(".rs") && is_removed && !old_modules.contains_key(&file.old_path) => {
                Some(Input::Targets)
            }
            _ if is_module && !quoted.contains(name) => None,
            _ if tests_folder(&file.path).is_some() => Some(Input::TestData),
            // Code may also read all of a folder, or put a path together.
            _ if file.path.rsplit('/').take(2).any(|name| quoted.contains(name)) => Some(Input::Anything),
            _ if !is_harmless(&file.path) => Some(Input::Anything),
            _ if after.graph().may_include_as_documentation(name) => {
                let [old, new] =
                    texts.map(|text| Vec::from_iter(examples(text, true).iter().map(|it| it.digest)));
                (old != new).then_some(Input::Doctests)
            }
            _ => None,
        }
    };
    let changed = changes
        .iter()
        .filter(|file| file.old_text != file.new_text || file.path != file.old_path || is_cut(file));
    changed.filter_map(|file| Some((file.path.clone(), input(file)?))).collect()
}

/// The texts of binary and of very long files may look alike although they differ.
fn is_cut(file: &ChangedFile) -> bool {
    !file.path.ends_with(".rs") && !file.path.ends_with(".toml")
}

pub fn tests_folder(path: &str) -> Option<String> {
    let at = format!("/{path}").find("/tests/")?;
    Some(format!("{}tests/", &path[..at]))
}

fn is_harmless(path: &str) -> bool {
    let mut names = path.split('/').filter(|name| *name != "..");
    let is_for_others = names.any(|name| NOT_FOR_TESTS.split(' ').any(|start| name.starts_with(start)));
    let is_prose =
        path.ends_with(".md") && !["test", "fixture", "data"].iter().any(|word| path.contains(word));
    (is_for_others || is_prose) && !HIDDEN_INPUTS.iter().any(|input| path.contains(input))
}

fn targets(manifest: Table) -> Table {
    let mut manifest = all_that_builds(manifest);
    manifest.retain(|key, _| ["package", "lib", "bin", "test", "example", "features"].contains(&key));
    manifest
}

fn all_that_builds(mut manifest: Table) -> Table {
    manifest.retain(|key, _| !["lints", "badges"].contains(&key));
    if let Some(Value::Table(package)) = manifest.get_mut("package") {
        package.retain(|key, _| BUILDING_KEYS.iter().any(|start| key.starts_with(start)));
    }
    if let Some(Value::Table(workspace)) = manifest.remove("workspace") {
        manifest.insert("workspace".into(), all_that_builds(workspace).into());
    }
    manifest
}

/// The workspace's own packages have no source, and their manifests speak for them.
fn fetched_packages(mut lock: Table) -> Table {
    if let Some(Value::Array(packages)) = lock.get_mut("package") {
        packages.retain(|package| package.get("source").is_some());
    }
    lock
}
