//! Mutation testing of an unedited workspace: an instrumented mirror, built once by cargo.

pub mod additions;
mod bench_only;
mod build;
mod completeness;
mod conditions;
mod configuration;
mod doctests;
mod fingerprints;
mod invoke;
mod listing;
pub mod mirror;
mod optimised;
mod out_of_reach;
mod ownership;
mod peer_config;
pub mod rebuild;
mod rollback;
mod selection;
mod sharing;
mod sources;
mod suite;
mod switch;
mod toolchain;
mod tools;

pub use build::Build;
pub use selection::Selection;
pub use tools::act_as_tool;

use crate::{
    cargo::mirror::Hold,
    error::{Context, Error, Result},
    output::progress,
    settings::{Glob, Settings},
};
use cargo_metadata::{Metadata, Package};
use mutest_core::{mutant::Catalog, source::modules};
use peer_config::PeerConfig;
use sources::Sources;
use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};
use toolchain::Toolchain;

const BUILD: &str = "mutest/build";
const MIRROR: &str = "mirror";

pub struct Workspace {
    pub root: PathBuf,
    /// The root that cargo's configuration speaks of, which is another for an export of an earlier revision.
    pub configured_root: PathBuf,
    pub target_directory: PathBuf,
    /// With the features that `.cargo/mutants.toml` adds.
    pub selection: Selection,
    /// Lints that a build reports although all are capped, separated by commas.
    pub forced_lints: &'static str,
    /// The manifest that cargo would start from, which decides the default packages.
    manifest: PathBuf,
    members: Vec<Package>,
    /// Indices into `members`.
    mutated: Vec<usize>,
    peer_config: PeerConfig,
    toolchain: Toolchain,
}

impl Workspace {
    pub fn load(selection: &Selection) -> Result<Self> {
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
            Some(folder) => std::path::absolute(folder).when_asked_to("find the target directory")?,
            None => metadata.target_directory.into(),
        };
        Ok(Self {
            configured_root: root.clone(),
            toolchain,
            root,
            target_directory,
            selection,
            forced_lints: "",
            manifest,
            members,
            mutated,
            peer_config,
        })
    }

    pub fn settings(&self) -> Result<Settings> {
        let package = match self.mutated[..] {
            [only] => sources::folder_of(&self.members[only]),
            _ => &self.root,
        };
        let mut settings = Settings::load(package, &self.root)?;
        settings.exclude.extend(self.unexamined_files());
        settings.peer_patterns = self.peer_config.patterns();
        settings.skip_calls.extend_from_slice(&self.peer_config.skip_calls);
        Ok(settings)
    }

    /// The mutants that a run would try, as far as that can be told without building.
    pub fn list(&self, settings: &Settings) -> Result<Vec<Catalog>> {
        let sources = Sources::read(self, settings)?;
        let conditions = conditions::Conditions::of(self)?;
        let mut catalogs = Vec::new();
        let keep_const = sources.compile_time.needed();
        for (file, mut catalog) in
            sources.instrument(&keep_const, &Default::default(), |it, done| (it, done.catalog))?
        {
            let holds = |predicate: &String| conditions.hold(file.package, predicate);
            let built: Vec<_> = catalog.conditions.iter().map(holds).collect();
            catalog.retain_built(|condition| built[condition]);
            catalogs.extend(file.conditions.iter().any(holds).then_some(catalog));
        }
        Ok(catalogs)
    }

    /// What cargo-mutants' patterns leave out counts as excluded, so that a baseline sees it being hidden.
    fn unexamined_files(&self) -> Vec<Glob> {
        if !self.peer_config.filters_files() {
            return Vec::new();
        }
        let modules = self.production_targets().flat_map(|(_, target)| self.production_modules(target));
        let files: BTreeSet<_> = modules.map(|module| self.name_of(&module.file)).collect();
        let unexamined = files.iter().filter(|file| !self.peer_config.examines(file));
        unexamined.flat_map(|file| glob::Pattern::escape(file).parse()).collect()
    }

    /// Keeps a second run out of the mirror and the reports until it is dropped.
    pub fn lock(&self) -> Result<Hold> {
        let folder = self.build_directory();
        let lock = || {
            fs::create_dir_all(&folder)?;
            let file = File::create(folder.join("lock"))?;
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                progress("Waiting", "for another run of mutest in this target directory");
                file.lock()?;
            }
            std::io::Result::Ok(file)
        };
        let _lock = lock().to(format_args!("lock {}", folder.display()))?;
        self.take_over_reports().to("set another workspace's report aside")?;
        let [source, target] = self.base_directories();
        Ok(Hold { folders: vec![folder.join(MIRROR), source, target.join(BUILD).join(MIRROR)], _lock })
    }

    /// For the sources of an earlier revision, and for its build.
    pub fn base_directories(&self) -> [PathBuf; 2] {
        ["source", "target"].map(|part| self.target_directory.join("mutest-base").join(part))
    }

    pub fn build_directory(&self) -> PathBuf {
        self.target_directory.join(BUILD)
    }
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
