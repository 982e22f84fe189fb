//! The workspace as it was at the merge base, and its verdicts, which are kept for the next run on that commit.

use super::{Engine, current_folder, members::successor};
use crate::{
    cache::CacheFile,
    change::{Changeset, Versions, former_features},
    error::{Context, Result},
    events::Step,
    gate::Reach,
    output,
    pipeline::{Judging, unless_spoiled},
    policy::plan::Plan,
    report::{Report, SourceFile},
    settings::Settings,
    workspace::{self, Workspace, configuration::Configuration},
};
use mutest_core::{
    mutant::{Catalog, Digest, Id, Mutant},
    paths,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::HashSet,
    env,
    path::{Path, PathBuf},
};

impl Engine {
    /// `None` if the workspace is new. It has this engine's settings, so that an exemption which a reviewer
    /// allows loses no kill.
    pub(super) fn at_base(&self, changeset: &Changeset) -> Result<Option<Self>> {
        self.lock()?;
        let Workspace { root: own_root, frontend, target_directory, .. } = &self.workspace;
        let [source, target] = self.workspace.base_directories();
        let root = changeset.export_base(target_directory, &source)?;
        if !root.join("Cargo.toml").exists() {
            return Ok(None);
        }
        let mut selection = self.workspace.selection.clone();
        let manifest = Some(root.join(self.manifest_from_root()?)).filter(|path| path.exists());
        selection.manifest_path = Some(manifest.unwrap_or_else(|| root.join("Cargo.toml")));
        // Its own build output, kept between runs, leaves that of the present source as it is.
        selection.target_dir = Some(target);
        // A package or a feature that is asked for may be new.
        let mut workspace = Workspace::load(&selection, frontend).or_else(|_| {
            let members = workspace::metadata(selection.manifest_path.as_deref())?.packages;
            let mut known = Workspace::load(&selection.known_to(&members), frontend)?;
            if !known.selection.feature_names().eq(selection.feature_names()) {
                let former =
                    former_features(&known, &Versions::new(&self.workspace.index, &changeset.files))?;
                known.selection.features.extend(former);
            }
            Result::Ok(known)
        })?;
        workspace.has_chosen_packages = self.workspace.has_chosen_packages;
        let is_wanted = |member: &usize| {
            let now = successor(&workspace.members[*member], [&workspace, &self.workspace], changeset);
            now.is_some_and(|it| self.workspace.mutated.contains(&it))
                || !workspace.has_chosen_packages && workspace.default_members.contains(member)
        };
        let wanted = Vec::from_iter((0..workspace.members.len()).filter(is_wanted));
        let mut workspace = workspace.including(wanted)?;
        workspace.configured_root.clone_from(own_root);
        if changeset.touches_cargo_configuration() {
            (workspace.configured_root, workspace.toolchain.configuration) =
                self.configuration_at_base(changeset)?;
        }
        workspace.users_build.clone_from(&self.workspace.users_build);
        workspace.answers_directory.clone_from(&self.workspace.answers_directory);
        Ok(Some(Self::new(workspace, Settings { incremental: false, ..self.settings.clone() })))
    }

    /// With the root that it speaks of. Cargo reads the configuration of every folder around the one that it
    /// starts in, so only a copy outside the working tree escapes the present one.
    fn configuration_at_base(&self, changeset: &Changeset) -> Result<(PathBuf, Configuration)> {
        let copy = tempfile::tempdir().context("create a temporary folder")?;
        let root = changeset.export_base(&self.workspace.target_directory, copy.path())?;
        let start = paths::normalize(&root.join(self.workspace.name_of(&current_folder()?)));
        // The folder may be new, and a link would lead back to the working tree.
        let is_copied = |folder: &Path| {
            let mut inside = folder.ancestors().take_while(|it| *it != copy.path());
            folder.is_dir() && !inside.any(Path::is_symlink)
        };
        let start = start.ancestors().find(|folder| is_copied(folder)).unwrap_or(&root).to_owned();
        Ok((root, Configuration::of_copy(start, copy)))
    }

    pub(super) fn manifest_from_root(&self) -> Result<PathBuf> {
        let current = current_folder()?;
        let nearest =
            || current.ancestors().map(|folder| folder.join("Cargo.toml")).find(|path| path.is_file());
        let inside = || {
            let manifest =
                self.workspace.selection.manifest_path.clone().or_else(nearest)?.canonicalize().ok()?;
            Some(manifest.strip_prefix(self.workspace.root.canonicalize().ok()?).ok()?.to_owned())
        };
        Ok(inside().unwrap_or_else(|| "Cargo.toml".into()))
    }
}

pub struct Base<'a> {
    present: &'a Engine,
    pub changeset: &'a Changeset,
    /// `None` if the commit has no such workspace.
    pub engine: Option<Engine>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct BaseVerdicts {
    pub reach: Option<Reach>,
    pub verdicts: Option<Report>,
}

impl BaseVerdicts {
    fn judged(&self) -> HashSet<Id> {
        self.verdicts.iter().flat_map(Report::results).map(|(_, mutant)| mutant.id).collect()
    }
}

impl<'a> Base<'a> {
    pub fn export(present: &'a Engine, changeset: &'a Changeset) -> Result<Self> {
        let engine = present.at_base(changeset).map_err(|error| changeset.unusable_base(error))?;
        Ok(Self { present, changeset, engine })
    }

    pub fn list(&self) -> Result<&[Catalog]> {
        self.engine
            .as_ref()
            .map_or(Ok(&[][..]), Engine::list)
            .map_err(|error| self.changeset.unusable_base(error))
    }

    fn file(&self) -> CacheFile {
        let Engine { workspace, settings, .. } = self.present;
        let Workspace { selection, mutated, .. } = self.engine.as_ref().map_or(workspace, |it| &it.workspace);
        let selection = (selection.cargo_arguments(), &selection.test_arguments, mutated);
        let toolchain = (&workspace.toolchain.description, workspace.toolchain.configuration.digest());
        let key = format!(
            "{:?}",
            (&self.changeset.commit, settings, selection, toolchain, env::var_os("RUSTFLAGS"))
        );
        let key = Digest::of([key.replace(&*workspace.root.to_string_lossy(), "")]);
        CacheFile::new(workspace.base_directories()[0].with_file_name("verdicts.json"), key)
    }

    pub fn recall(&self) -> BaseVerdicts {
        self.file().read().unwrap_or_default()
    }

    /// Judges the mutants that are `wanted`, as far as their verdicts are not known.
    pub fn learn(&self, known: &mut BaseVerdicts, wanted: impl Fn(&Reach) -> HashSet<Id>) -> Result<()> {
        let Some(engine) = &self.engine else { return Ok(()) };
        let frontend = &engine.workspace.frontend;
        let judged = known.judged();
        let plan = |catalogs: &[Catalog], reach: &Reach| {
            let wanted = wanted(reach);
            let is_open = |it: &Mutant| {
                wanted.contains(&it.id) && reach.mutants.contains_key(&it.id) && !judged.contains(&it.id)
            };
            Plan::new(catalogs, &engine.settings, &is_open, None)
        };
        let listed = engine.list()?;
        if known.reach.as_ref().is_some_and(|reach| plan(listed, reach).is_empty) {
            output::log(format_args!("to reuse the verdicts at {}", self.changeset.commit));
            return Ok(());
        }
        frontend.tell(Step::JudgingBase { commit: self.changeset.commit.to_string() });
        let campaign = engine.trace().map_err(|error| self.changeset.unusable_base(error))?;
        let reach = Reach::traced_by(campaign);
        let mut report = engine.judge(plan(&campaign.catalogs, &reach), Judging::default())?;
        engine.accepted()?.apply(&mut report);
        engine.cancellation().check()?;
        unless_spoiled(&report, true)?;
        for (path, mut file) in known.verdicts.take().into_iter().flat_map(|earlier| earlier.files) {
            let mutants = std::mem::take(&mut file.mutants);
            let file: &mut SourceFile = report.files.entry(path).or_insert(file);
            file.mutants.extend(mutants);
            file.mutants.sort_by_key(|mutant| mutant.location);
        }
        *known = BaseVerdicts { reach: Some(reach), verdicts: Some(report) };
        self.file().write(known, frontend);
        Ok(())
    }

    /// Those of these mutants that are detected again, and not by chance.
    pub fn detects_again(&self, mutants: &HashSet<Id>, known: &Report) -> Result<HashSet<Id>> {
        let Some(engine) = &self.engine else { return Ok(HashSet::new()) };
        let campaign = engine.trace().map_err(|error| self.changeset.unusable_base(error))?;
        let plan = Plan::new(&campaign.catalogs, &engine.settings, &|it| mutants.contains(&it.id), None);
        let report = engine.judge(plan, Judging { earlier: Some(known), audit: false })?;
        engine.cancellation().check()?;
        let detected = report.results().filter(|(_, it)| it.status.is_detected() && !it.by_chance);
        Ok(detected.map(|(_, mutant)| mutant.id).collect())
    }

    /// It accounts for every mutant, if only as left out.
    pub fn report(&self, known: BaseVerdicts) -> Result<Report> {
        let judged = known.judged();
        let empty = || Report::new(Default::default(), Default::default(), Default::default());
        let mut report = known.verdicts.unwrap_or_else(empty);
        report.mutest.omitted =
            Plan::new(self.list()?, &self.present.settings, &|it| judged.contains(&it.id), None).omitted;
        Ok(report)
    }
}
