//! A cargo workspace as the user has it: its members, configuration and toolchain, and our folders in it.

pub mod conditions;
pub mod configuration;
pub mod dependencies;
mod lock;
pub mod mirror;
mod peer_config;
pub mod selection;
mod sharing;
mod toolchain;

pub use lock::WorkspaceLock;
pub use selection::Selection;

use crate::{
    error::{Context, Error, Result},
    events::Frontend,
    index::{Crate, Index},
    settings::{Glob, Settings},
};
use cargo_metadata::{Metadata, Package};
use mutest_core::paths;
use peer_config::PeerConfig;
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};
use toolchain::Toolchain;

const BUILD: &str = "mutest/build";
pub const MIRROR: &str = "mirror";

pub struct Workspace {
    pub root: PathBuf,
    /// The root that cargo's configuration speaks of, which is another for an export of an earlier revision.
    pub configured_root: PathBuf,
    pub target_directory: PathBuf,
    /// Where the user's own cargo keeps what it has compiled.
    pub users_build: PathBuf,
    /// With the features that `.cargo/mutants.toml` adds.
    pub selection: Selection,
    /// The manifest that cargo would start from, which decides the default packages.
    pub manifest: PathBuf,
    pub members: Vec<Package>,
    /// Indices into `members`.
    pub mutated: Vec<usize>,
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
        selection::matching(&selection.test_packages, &members)?;
        let mut mutated = selection::matching(&selection.packages, &members)?;
        if mutated.is_empty() {
            let is_chosen = |index: &usize| {
                selection.workspace || metadata.workspace_default_members.contains(&members[*index].id)
            };
            mutated = (0..members.len()).filter(is_chosen).collect();
        }
        let root = PathBuf::from(metadata.workspace_root);
        let manifest = match metadata.workspace_default_members[..] {
            [ref only] => members
                .iter()
                .find(|member| member.id == *only)
                .map(|member| member.manifest_path.clone().into()),
            _ => None,
        };
        let manifest = manifest.unwrap_or_else(|| root.join("Cargo.toml"));
        let peer_config = PeerConfig::load(&root)?;
        let mut selection = selection.clone();
        // The recorded arguments must choose the same tests when cargo starts at the root.
        if selection.packages.is_empty() && !selection.workspace && manifest != root.join("Cargo.toml") {
            selection.packages = mutated.iter().map(|&index| members[index].name.to_string()).collect();
        }
        let added: Vec<_> =
            peer_config.features.iter().filter(|name| !selection.features.contains(name)).cloned().collect();
        selection.features.extend(added);
        selection.all_features |= peer_config.all_features;
        selection.no_default_features |= peer_config.no_default_features;
        check_features(&selection, &members)?;
        let target_directory = match &selection.target_dir {
            Some(folder) => std::path::absolute(folder).input_context("find the target directory")?,
            None => metadata.target_directory.clone().into(),
        };
        let separate_build = metadata.build_directory.filter(|folder| *folder != metadata.target_directory);
        Ok(Self {
            users_build: separate_build.map_or(target_directory.clone(), Into::into),
            index: Index::of(&members, &root).into(),
            frontend: frontend.clone(),
            configured_root: root.clone(),
            toolchain,
            root,
            target_directory,
            selection,
            manifest,
            members,
            mutated,
            peer_config,
        })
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

    /// Whether a file's package is among those to mutate. `None` if it is no member's production code.
    pub fn is_selected_code(&self, file: &str) -> Option<bool> {
        let path = paths::normalize(&self.root.join(file));
        let owner =
            self.index.crates.iter().find(|krate| krate.production_modules().any(|it| it.file == path));
        owner.map(|krate| self.mutated.contains(&krate.member))
    }

    /// A path from the root, with `..` for a file outside it.
    pub fn name_of(&self, file: &Path) -> String {
        paths::relative(file, &self.root)
    }

    /// Keeps a second run out of the mirror and the reports until it is dropped.
    pub fn lock(&self) -> Result<WorkspaceLock> {
        let folder = self.build_directory();
        let [source, target] = self.base_directories();
        let copies = vec![folder.join(MIRROR), source, target.join(BUILD).join(MIRROR)];
        let lock = WorkspaceLock::take(&folder, copies, &self.frontend)?;
        self.take_over_reports().context("set another workspace's report aside")?;
        Ok(lock)
    }

    /// For the sources of an earlier revision, and for its build.
    pub fn base_directories(&self) -> [PathBuf; 2] {
        ["source", "target"].map(|part| self.target_directory.join("mutest-base").join(part))
    }

    pub fn build_directory(&self) -> PathBuf {
        self.target_directory.join(BUILD)
    }
}

pub fn folder_of(package: &Package) -> &Path {
    paths::folder_of(package.manifest_path.as_ref())
}

pub fn metadata(manifest_path: Option<&Path>) -> Result<Metadata> {
    crate::metadata::read(manifest_path, |json| serde_json::from_slice(json))
}

fn check_features(selection: &Selection, members: &[Package]) -> Result<()> {
    let known: BTreeSet<_> = members.iter().flat_map(|it| it.features.keys()).map(String::as_str).collect();
    let is_unknown = |name: &&str| *name != "default" && !members.iter().any(|it| selection::knows(it, name));
    let Some(name) = selection.feature_names().find(is_unknown) else { return Ok(()) };
    let names = if known.is_empty() { "none".into() } else { Vec::from_iter(known).join(", ") };
    Err(Error::Usage(format!("unknown feature `{name}`; the workspace has {names}")))
}
