//! Takes edits through copies of the workspace that build side by side.

use super::{Cargo, Rebuilder, edits::Edit};
use crate::{
    error::Result,
    events::Stage,
    parallel::{self, Queue},
    report::Report,
    settings::Settings,
    workspace::{Selection, Workspace},
};
use parking_lot::Mutex;

/// Each worker builds the members again, which only pays over many edits.
const EDITS_PER_WORKER: usize = 25;
const MOST_WORKERS: usize = 4;

/// `take` gets what `work` found of each edit, as soon as it is known.
pub fn each<Found>(
    stage: Stage,
    workspace: &Workspace,
    settings: &Settings,
    report: &Report,
    edits: &[Edit],
    work: impl Fn(&Rebuilder, &Edit) -> Result<Found> + Sync,
    take: impl FnMut(&Edit, Found) + Send,
) -> Result<()> {
    let selection = Selection::recorded(&report.mutest.scope)?;
    let settings = Settings { seed: report.mutest.seed, ..settings.clone() };
    let (take, testing) = (Mutex::new(take), Mutex::new(()));
    let serve = |number: &usize, queue: &Queue| {
        let mut cargo = Cargo::new(&format!("verify-{number}"), workspace, &selection, &settings)?;
        cargo.set_up(report)?;
        let rebuilder = Rebuilder::new(&cargo, report, &testing)?;
        let mut uncontrolled = None;
        while let Some(edit) = queue.first().map(|index| &edits[index]) {
            let found = work(&rebuilder, edit)?;
            uncontrolled = Some(edit);
            if rebuilder.needs_control() {
                rebuilder.control(edit)?;
                uncontrolled = None;
            }
            take.lock()(edit, found);
        }
        if let Some(last) = uncontrolled {
            rebuilder.control(last)?;
        }
        Ok(Vec::<(usize, ())>::new())
    };
    // A control must find the services as its own worker's edit left them.
    let most_workers = if settings.connect.is_empty() { settings.jobs().min(MOST_WORKERS) } else { 1 };
    let workers = Vec::from_iter(0..(edits.len() / EDITS_PER_WORKER).clamp(1, most_workers));
    let stage = workspace.frontend.begin(stage, Some(edits.len()), None);
    parallel::serve(&workers, edits.len(), serve, |done| stage.reached(done)).map(drop)
}
