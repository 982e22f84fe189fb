//! The merge base's mutants and their verdicts, which are kept for the next run on the same commit.

use super::reach;
use crate::{
    cargo::Workspace,
    change::git::{Commit, Repository},
    commands::{base::exported, project::Project},
    error::{Context, Error, Result},
    gate::{Affected, Reach},
    output,
    pipeline::{Pipeline, unless_interrupted, unless_spoiled},
    policy::plan::Plan,
    report::{Report, Scope, SourceFile},
};
use mutest_core::mutant::{Catalog, Digest, Id, Mutant};
use serde::{Deserialize, Serialize};
use std::{collections::HashSet, env, fs, path::PathBuf};

/// It is judged with the working tree's settings, so that an exemption which a reviewer allows loses no kill.
pub struct Base<'a> {
    project: &'a Project,
    commit: &'a Commit,
    /// `None` if the commit has no such package.
    workspace: Option<Workspace>,
    pub catalogs: Vec<Catalog>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Known {
    /// All else that decides a verdict.
    key: Digest,
    pub reach: Option<Reach>,
    pub verdicts: Option<Report>,
}

impl Known {
    fn judged(&self) -> HashSet<Id> {
        self.verdicts.iter().flat_map(Report::results).map(|(_, mutant)| mutant.id).collect()
    }
}

impl<'a> Base<'a> {
    pub fn export(project: &'a Project, repository: &Repository, commit: &'a Commit) -> Result<Self> {
        let workspace = match exported(project, repository, commit) {
            Err(Error::Usage(cause)) => {
                let cause = cause.lines().next().unwrap_or_default();
                output::warning(&format!(
                    "all the code counts as new, as cargo cannot read {commit}: {cause}"
                ));
                None
            }
            workspace => Some(workspace?),
        };
        let catalogs = workspace.as_ref().map(|it| it.list(&project.settings)).transpose()?;
        Ok(Self { project, commit, workspace, catalogs: catalogs.unwrap_or_default() })
    }

    fn file(&self) -> PathBuf {
        self.project.workspace.base_directories()[0].with_file_name("verdicts.json")
    }

    /// A file that is damaged, or of another commit or other settings, is as good as none.
    pub fn recall(&self) -> Known {
        let Project { workspace, settings } = self.project;
        let program = env::current_exe().and_then(|path| path.metadata()?.modified()).ok();
        let flags = env::var_os("RUSTFLAGS");
        let selection = (workspace.selection.cargo_arguments(), &workspace.selection.test_arguments);
        let key = Digest::of([format!("{:?}", (self.commit, settings, selection, program, flags))]);
        let stored =
            fs::read(self.file()).ok().and_then(|bytes| serde_json::from_slice::<Known>(&bytes).ok());
        stored.filter(|known| known.key == key).unwrap_or(Known { key, ..Known::default() })
    }

    /// Judges the changed code and what is `at_risk`, as far as that is not known.
    pub fn learn(
        &self,
        known: &mut Known,
        at_risk: impl Fn(&Reach) -> HashSet<Id>,
        affected: &Affected,
    ) -> Result<()> {
        let (Some(workspace), settings) = (&self.workspace, &self.project.settings) else { return Ok(()) };
        let judged = known.judged();
        let plan = |catalogs: &[Catalog], reach: &Reach| {
            let at_risk = at_risk(reach);
            let is_open = |it: &Mutant| {
                (affected.is_in_changed_code(it) || at_risk.contains(&it.id))
                    && reach.mutants.contains_key(&it.id)
                    && !judged.contains(&it.id)
            };
            Plan::new(catalogs, settings, &is_open, None)
        };
        if known.reach.as_ref().is_some_and(|reach| plan(&self.catalogs, reach).is_empty) {
            output::log(format_args!("to reuse the verdicts at {}", self.commit));
            return Ok(());
        }
        output::progress("Judging", format_args!("the code as it was at {}", self.commit));
        let mut traced = None;
        let outcome = workspace.build(settings).and_then(|build| {
            let mut pipeline = Pipeline::new(settings, &workspace.root, Scope::default())?;
            pipeline.allows_no_tests = true;
            pipeline.run((&build).into(), |campaign| {
                Ok(plan(&build.catalogs, traced.insert(reach(campaign, &build))))
            })
        });
        let mut report = match outcome {
            Err(Error::Usage(cause) | Error::Unmutated(cause)) => {
                let (commit, cause) = (self.commit, cause.lines().next().unwrap_or_default());
                output::warning(&format!(
                    "lost kills cannot be found, as {commit} cannot be judged: {cause}"
                ));
                return Ok(());
            }
            outcome => outcome?.report,
        };
        unless_interrupted(&report)?;
        unless_spoiled(&report, true)?;
        for (path, mut file) in known.verdicts.take().into_iter().flat_map(|earlier| earlier.files) {
            let mutants = std::mem::take(&mut file.mutants);
            let file: &mut SourceFile = report.files.entry(path).or_insert(file);
            file.mutants.extend(mutants);
            file.mutants.sort_by_key(|mutant| mutant.location);
        }
        (known.reach, known.verdicts) = (traced, Some(report));
        let text = serde_json::to_vec(known).map_err(|error| Error::Internal(error.to_string()))?;
        fs::write(self.file(), text).to("keep the verdicts at the merge base")
    }

    /// It accounts for every mutant, if only as left out.
    pub fn report(&self, known: Known) -> Report {
        let judged = known.judged();
        let empty = || Report::new(Default::default(), Default::default(), Default::default());
        let mut report = known.verdicts.unwrap_or_else(empty);
        report.mutest.omitted =
            Plan::new(&self.catalogs, &self.project.settings, &|it| judged.contains(&it.id), None).omitted;
        report
    }
}
