//! Each part of the source knows only the parts that `docs/architecture.md` lets it know.

use crate::support::repository;
use proc_macro2::{TokenStream, TokenTree};
use std::{collections::BTreeSet, fs};

/// Each room, with those that it may import. All may import `settings`, and the modules that are not listed.
const RUNNER: &[(&str, &str)] = &[
    ("report", ""),
    ("settings", "report"),
    ("events", "process report"),
    ("output", "events progress report"),
    ("process", "events output"),
    ("cache", "events"),
    ("progress", "events"),
    ("metadata", "events output process"),
    ("user_files", "process"),
    ("policy", "report"),
    ("campaign", "cache events output process report"),
    ("pipeline", "campaign output policy process report"),
    ("harness", "campaign events metadata output pipeline policy process report"),
    ("baseline", "policy report"),
    ("index", "campaign"),
    ("workspace", "events index metadata output process report"),
    ("build", "cache campaign events index metadata output process report workspace"),
    ("rebuild", "build events index metadata output process report workspace"),
    ("change", "campaign index output policy process workspace"),
    (
        "compare",
        "change events index output policy process rebuild report search suggest user_files workspace",
    ),
    ("gate", "baseline campaign change compare index policy report"),
    ("red", "change index process rebuild workspace"),
    ("init", "change index user_files workspace"),
    ("export", "gate index policy report"),
    ("search", "build cache campaign events index output process report workspace"),
    ("suggest", "build events index output rebuild report search user_files workspace"),
    (
        "engine",
        "baseline build cache campaign change compare events gate index output pipeline policy process rebuild red report search suggest user_files workspace",
    ),
    (
        "commands",
        "baseline build change compare engine events export gate init output pipeline policy rebuild red report suggest workspace",
    ),
];
const CORE: &[(&str, &str)] =
    &[("switch", ""), ("mutant", ""), ("source", "mutant"), ("instrument", "mutant source switch")];

/// Each Rust file of a crate, by its path within `src`.
fn sources(member: &str) -> Vec<(String, String)> {
    let root = repository().join(member).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    let name =
        |path: &std::path::Path| path.strip_prefix(&root).unwrap().display().to_string().replace('\\', "/");
    files.map(|path| (name(&path), fs::read_to_string(&path).unwrap())).collect()
}

/// The names that follow `crate::`, alone or at the head of each entry of a list.
fn imports(tokens: TokenStream, found: &mut BTreeSet<String>) {
    let trees: Vec<_> = tokens.into_iter().collect();
    for (index, tree) in trees.iter().enumerate() {
        match (&trees[..index], tree) {
            ([.., TokenTree::Ident(root), TokenTree::Punct(_), TokenTree::Punct(_)], _)
                if root == "crate" =>
            {
                let list =
                    if let TokenTree::Group(list) = tree { list.stream() } else { tree.clone().into() };
                let list: Vec<_> = list.into_iter().map(|tree| tree.to_string()).collect();
                found.extend(list.split(|word| word == ",").filter_map(|entry| entry.first().cloned()));
            }
            (_, TokenTree::Group(group)) => imports(group.stream(), found),
            _ => {}
        }
    }
}

fn trespasses(files: &[(String, String)], rooms: &[(&str, &str)]) -> Vec<String> {
    let mut trespasses = Vec::new();
    for (path, text) in files {
        let room = path.split(['/', '.']).next().unwrap();
        let known = rooms.iter().find(|(name, _)| *name == room).map_or("", |(_, known)| known);
        let mut imported = BTreeSet::new();
        imports(text.parse().unwrap(), &mut imported);
        imported.retain(|name| name != room && name != "settings" && !known.split(' ').any(|it| it == name));
        imported.retain(|name| rooms.iter().any(|(room, _)| room == name));
        trespasses.extend(imported.iter().map(|name| format!("{path} imports {name}")));
    }
    trespasses
}

#[test]
fn no_room_imports_one_that_it_must_not_know() {
    let planted =
        [("report/a.rs".into(), "use crate::{error, build::{report}}; fn f() { crate::policy::g() }".into())];
    assert_eq!(trespasses(&planted, RUNNER), ["report/a.rs imports build", "report/a.rs imports policy"]);
    assert_eq!(trespasses(&sources("mutest-runner"), RUNNER), [""; 0]);
    assert_eq!(trespasses(&sources("mutest-core"), CORE), [""; 0]);
}

#[test]
fn verify_shares_no_judging_with_the_run_that_it_checks() {
    let mut files = sources("mutest-runner");
    files.retain(|(path, _)| path.starts_with("rebuild"));
    assert!(!files.is_empty());
    assert_eq!(trespasses(&files, &[("campaign", ""), ("pipeline", "")]), [""; 0]);
}

#[test]
fn at_most_two_files_mention_the_cli_feature() {
    let mut files = sources("mutest-runner");
    files.retain(|(_, text)| text.contains("feature = \"cli\""));
    assert!((1..=2).contains(&files.len()), "{:?}", files.iter().map(|file| &file.0).collect::<Vec<_>>());
}
