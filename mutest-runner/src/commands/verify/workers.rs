//! Takes edits through copies of the workspace that build side by side.

use super::{rebuild::Rebuilder, sample::Edit};
use crate::{
    cargo::rebuild::{Arguments, Cargo},
    commands::project::Project,
    error::Result,
    progress::Progress,
    report::Report,
    settings::Settings,
};
use parking_lot::Mutex;
use std::thread;

/// Each worker builds all the dependencies again, which only pays over many edits.
const EDITS_PER_WORKER: usize = 25;
const MOST_WORKERS: usize = 4;

/// `take` gets what `work` found of each edit, and may print.
pub fn each<Found>(
    label: &'static str,
    Project { workspace, settings }: &Project,
    report: &Report,
    edits: &[Edit],
    work: impl Fn(&Rebuilder, &Edit) -> Result<Found> + Sync,
    take: impl FnMut(&Edit, Found) + Send,
) -> Result<()> {
    let arguments = Arguments::parse(&report.mutest.scope.cargo_arguments);
    let settings = Settings { seed: report.mutest.seed, ..settings.clone() };
    let shown = Mutex::new((Progress::new(label, edits.len()), take));
    let (queue, testing) = (Mutex::new(edits.iter()), Mutex::new(()));
    let worker = |number: usize| {
        let name = format!("verify-{number}");
        let cargo = Cargo::new(&name, &workspace.root, &workspace.target_directory, &arguments, &settings)?;
        let rebuilder = Rebuilder::new(&cargo, report, &arguments, &testing)?;
        let mut uncontrolled = None;
        for edit in std::iter::from_fn(|| queue.lock().next()) {
            let found = work(&rebuilder, edit)?;
            uncontrolled = Some(edit);
            if rebuilder.needs_control() {
                rebuilder.control(edit)?;
                uncontrolled = None;
            }
            let (progress, take) = &mut *shown.lock();
            progress.advance(|| take(edit, found));
        }
        uncontrolled.map_or(Ok(()), |last| rebuilder.control(last))
    };
    // A control must find the services as its own worker's edit left them.
    let most_workers = if settings.connect.is_empty() { settings.jobs().min(MOST_WORKERS) } else { 1 };
    let workers = (edits.len() / EDITS_PER_WORKER).clamp(1, most_workers);
    thread::scope(|scope| {
        let (worker, queue) = (&worker, &queue);
        let spawn = |number| scope.spawn(move || worker(number).inspect_err(|_| *queue.lock() = [].iter()));
        let threads: Vec<_> = (0..workers).map(spawn).collect();
        let mut ends = threads.into_iter().map(|thread| thread.join());
        ends.try_for_each(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
