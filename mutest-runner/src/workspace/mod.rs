//! A cargo workspace as the user has it: its members, configuration and toolchain, and our folders in it.

pub mod conditions;
pub mod configuration;
pub mod dependencies;
mod lock;
pub mod mirror;
pub mod nextest;
mod packages;
mod peer_config;
pub mod selection;
mod sharing;
pub mod target;
mod toolchain;

pub use lock::WorkspaceLock;
pub use packages::manifest_at;
pub use selection::Selection;

use crate::{
    error::{Context, Error, Result},
    events::{Frontend, Note},
    index::{Crate, Index, Kind},
    settings::{Glob, Settings},
};
use cargo_metadata::{Metadata, Package};
use mutest_core::{paths, system};
use peer_config::PeerConfig;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};
use toolchain::Toolchain;

const BUILD: &str = "mutest/build";
/// Within that folder.
const SEARCH: &str = "search";
pub const MIRROR: &str = "mirror";

#[derive(Clone)]
pub struct Workspace {
    pub root: PathBuf,
    /// The root that cargo's configuration speaks of, which is another for an export of an earlier revision.
    pub configured_root: PathBuf,
    pub target_directory: PathBuf,
    /// Our folder in it, for the mirror and its build.
    build: PathBuf,
    /// The target directory of a cargo that is given no flag for it.
    usual_target: PathBuf,
    /// The user has cargo keep what it compiles outside the target directory.
    has_separate_build: bool,
    /// Where the user's own cargo keeps what it has compiled.
    pub users_build: PathBuf,
    /// For what the compiler has said of mutants. An earlier revision shares it.
    pub answers_directory: PathBuf,
    /// With the flags that `.cargo/mutants.toml` adds.
    pub selection: Selection,
    /// The manifest that cargo would start from, which decides the default packages.
    pub manifest: PathBuf,
    pub members: Vec<Package>,
    /// Indices into `members`.
    pub mutated: Vec<usize>,
    /// Those that cargo takes if no flag chooses any.
    pub default_members: Vec<usize>,
    /// The user gave `-p`. The selection may name packages without that.
    pub has_chosen_packages: bool,
    /// The members whose tests judge unasked, since the mutated ones have none.
    borrowed_judges: Vec<String>,
    pub index: Arc<Index>,
    pub peer_config: PeerConfig,
    pub toolchain: Toolchain,
    pub frontend: Frontend,
}

impl Workspace {
    pub fn load(selection: &Selection, frontend: &Frontend) -> Result<Self> {
        let toolchain = Toolchain::find()?;
        let metadata = metadata(selection.manifest_path.as_deref())?;
        let members = metadata.packages;
        let is_default = |index: &usize| metadata.workspace_default_members.contains(&members[*index].id);
        let default_members = Vec::from_iter((0..members.len()).filter(is_default));
        let has_chosen_packages = !selection.packages.is_empty();
        let mutated = match (has_chosen_packages, selection.workspace) {
            (true, _) => selection::matching(&selection.packages, &members)?,
            (false, true) => (0..members.len()).collect(),
            (false, false) => default_members.clone(),
        };
        let root = PathBuf::from(metadata.workspace_root);
        let only_default =
            members.iter().find(|it| metadata.workspace_default_members[..] == [it.id.clone()]);
        let manifest =
            only_default.map_or_else(|| root.join("Cargo.toml"), |it| it.manifest_path.clone().into());
        let peer_config = PeerConfig::load(&root)?;
        let index = Index::of(&members, &root);
        let mut selection = peer_config.apply(selection, &members)?;
        selection::matching(&selection.test_packages, &members)?;
        let mut borrowed_judges = Vec::new();
        if !selection.is_judged_by_others() && selection.target_arguments().is_empty() {
            borrowed_judges = judges_elsewhere(&mutated, &members, &index);
            if !borrowed_judges.is_empty() {
                let own = mutated.iter().map(|&index| members[index].name.to_string());
                selection.test_packages = own.chain(borrowed_judges.clone()).collect();
            }
        }
        // The recorded arguments must choose the same tests when cargo starts at the root.
        let mutates_all = selection.tests_whole_workspace() && mutated.len() == members.len();
        let is_default = !selection.is_judged_by_others() && manifest == root.join("Cargo.toml");
        if selection.packages.is_empty() && !mutates_all && !is_default {
            selection.packages = mutated.iter().map(|&index| members[index].name.to_string()).collect();
        }
        check_features(&selection, &members)?;
        let usual_target = paths::normalize(metadata.target_directory.as_ref());
        let target_directory = match &selection.target_dir {
            Some(folder) => {
                paths::normalize(&std::path::absolute(folder).input_context("find the target directory")?)
            }
            None => usual_target.clone(),
        };
        let separate_build = metadata.build_directory.filter(|folder| *folder != metadata.target_directory);
        Ok(Self {
            build: BUILD.into(),
            usual_target,
            has_separate_build: separate_build.is_some(),
            users_build: separate_build.map_or(target_directory.clone(), Into::into),
            answers_directory: target_directory.join(BUILD).join("answers"),
            index: index.into(),
            borrowed_judges,
            frontend: frontend.clone(),
            configured_root: root.clone(),
            toolchain,
            root,
            target_directory,
            selection,
            manifest,
            members,
            mutated,
            default_members,
            has_chosen_packages,
            peer_config,
        })
    }

    /// Says what decides the tests, besides the user's flags.
    pub fn announce_judges(&self) {
        if !self.borrowed_judges.is_empty() {
            self.frontend.tell(Note::TestsElsewhere(self.borrowed_judges.clone()));
        }
    }

    pub fn settings(&self) -> Result<Settings> {
        let package = match self.mutated[..] {
            [only] => folder_of(&self.members[only]),
            _ => &self.root,
        };
        let mut settings = Settings::load(package, &self.root)?;
        settings.exclude.extend(self.unexamined_files());
        settings.peer_patterns = self.peer_config.patterns();
        settings.skip_calls.extend_from_slice(&self.peer_config.skip_calls);
        Ok(settings)
    }

    /// What cargo-mutants' patterns leave out counts as excluded, so that a baseline sees it being hidden.
    fn unexamined_files(&self) -> Vec<Glob> {
        if !self.peer_config.filters_files() {
            return Vec::new();
        }
        let modules = self.mutated_crates().flat_map(Crate::production_modules);
        let files: BTreeSet<_> = modules.map(|module| self.name_of(&module.file)).collect();
        let unexamined = files.iter().filter(|file| !self.peer_config.examines(file));
        unexamined.flat_map(|file| glob::Pattern::escape(file).parse()).collect()
    }

    pub fn mutated_crates(&self) -> impl Iterator<Item = &Crate> {
        self.index.crates.iter().filter(|krate| self.mutated.contains(&krate.member))
    }

    /// The first that has this file as production code.
    pub fn crate_with_code(&self, file: &str) -> Option<&Crate> {
        let path = paths::normalize(&self.root.join(file));
        self.index.crates.iter().find(|krate| krate.production_modules().any(|it| it.file == path))
    }

    /// A path from the root, with `..` for a file outside it.
    pub fn name_of(&self, file: &Path) -> String {
        paths::relative(file, &self.root)
    }

    /// By the name of each module that lies behind a link, the name of its real file.
    pub fn linked_modules(&self) -> BTreeMap<String, String> {
        let Ok(root) = system::canonical(&self.root) else { return BTreeMap::new() };
        let with_real = |name: String| {
            let real = paths::relative(&system::canonical(self.root.join(&name)).ok()?, &root);
            (real != name).then_some((name, real))
        };
        self.index.texts().into_keys().filter_map(with_real).collect()
    }

    /// For cargo itself. A dependency may have a member's name, but not its version too.
    pub fn exact_selection(&self) -> Selection {
        let mut selection = self.selection.clone();
        for spec in selection.packages.iter_mut().chain(&mut selection.test_packages) {
            if let Some(member) = self.members.iter().find(|member| member.name == *spec) {
                *spec = format!("{}@{}", member.name, member.version);
            }
        }
        selection
    }

    /// Keeps a second run out of the mirror and the reports until it is dropped.
    pub fn lock(&self) -> Result<WorkspaceLock> {
        self.tag_target_directory();
        let folder = self.build_directory();
        let [source, target] = self.base_directories();
        let mut copies = vec![source];
        for build in [folder.clone(), target.join(BUILD)] {
            copies.extend([build.join(MIRROR), build.join(SEARCH).join(MIRROR)]);
        }
        let lock = WorkspaceLock::take(&folder, copies, &self.frontend)?;
        self.take_over_reports().context("set another workspace's report aside")?;
        Ok(lock)
    }

    /// The path of the copy in `into` is too long for a socket, and `CARGO_MANIFEST_DIR` is compiled in.
    /// A short path has to go through a link, which other tests may notice, so only code that asks for it gets one.
    pub fn make_room_for_sockets(&self, into: &Path) -> Result<()> {
        let asks = |text: &String| {
            text.contains("CARGO_MANIFEST_DIR")
                && ["UnixListener", "UnixDatagram", "UnixSocket", ".sock\""]
                    .iter()
                    .any(|it| text.contains(it))
        };
        let folders =
            self.members.iter().flat_map(|it| ["src", "tests"].map(|part| folder_of(it).join(part)));
        let files = folders.flat_map(walkdir::WalkDir::new).flatten().map(walkdir::DirEntry::into_path);
        let sources = files.filter(|file| file.extension().is_some_and(|it| it == "rs"));
        if sources.flat_map(std::fs::read_to_string).any(|text| asks(&text)) {
            mirror::shorten(into)?;
        }
        Ok(())
    }

    /// For the sources of an earlier revision, and for its build.
    pub fn base_directories(&self) -> [PathBuf; 2] {
        ["source", "target"].map(|part| self.target_directory.join("mutest-base").join(part))
    }

    pub fn build_directory(&self) -> PathBuf {
        self.target_directory.join(&self.build)
    }

    /// With no test filters, which would hide the tests that hold a search's calls. It has a build of its own,
    /// since the compiler could reuse little if a search's build and a run's took turns in one folder.
    pub fn for_search(&self) -> Self {
        let mut workspace = Self { build: Path::new(BUILD).join(SEARCH), ..self.clone() };
        workspace.selection.test_arguments.clear();
        workspace.selection.doc = false;
        workspace
    }
}

pub fn folder_of(package: &Package) -> &Path {
    paths::folder_of(package.manifest_path.as_ref())
}

/// These members and all that depend on one of them, however indirectly. Any kind of dependency counts.
pub fn with_dependents(chosen: &[usize], members: &[Package]) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut open = chosen.to_vec();
    while let Some(member) = open.pop() {
        if found.insert(member) {
            let uses_it =
                |&user: &usize| members[user].dependencies.iter().any(|it| members[member].name == it.name);
            open.extend((0..members.len()).filter(uses_it));
        }
    }
    found
}

/// If none of the mutated members has a test, the members with tests that depend on them.
fn judges_elsewhere(mutated: &[usize], members: &[Package], index: &Index) -> Vec<String> {
    let has_tests = |member: &usize| {
        index.crates.iter().filter(|krate| krate.member == *member).any(|krate| {
            let mut texts = krate.modules().iter().map(|module| &module.text);
            let signs =
                [(krate.target.test, "test]"), (krate.target.test, "(test"), (krate.target.doctest, "```")];
            matches!(Kind::of(&krate.target), Some(Kind::Test(_)))
                || texts.any(|text| signs.iter().any(|&(counts, sign)| counts && text.contains(sign)))
        })
    };
    let dependents = with_dependents(mutated, members);
    if dependents.len() == mutated.len() || mutated.iter().any(has_tests) {
        return Vec::new();
    }
    dependents.into_iter().filter(has_tests).map(|member| members[member].name.to_string()).collect()
}

pub fn metadata(manifest_path: Option<&Path>) -> Result<Metadata> {
    crate::metadata::read(manifest_path, |json| serde_json::from_slice(json))
}

fn check_features(selection: &Selection, members: &[Package]) -> Result<()> {
    let known: BTreeSet<_> = members.iter().flat_map(|it| it.features.keys()).map(String::as_str).collect();
    let is_unknown = |name: &&str| *name != "default" && !selection::is_feature_of(members, name);
    let Some(name) = selection.feature_names().find(is_unknown) else { return Ok(()) };
    let names = if known.is_empty() { "none".into() } else { Vec::from_iter(known).join(", ") };
    Err(Error::Usage(format!("unknown feature `{name}`; the workspace has {names}")))
}
