//! Builds on another thread, as a build of a few changed crates leaves cores idle.

use super::Engine;
use crate::{build::Builder, error::Result, events::Stage};
use mutest_core::mutant::Id;
use std::{collections::HashSet, panic::resume_unwind, sync::mpsc, thread};

/// A build that will be needed, with the withheld mutants that it is to make.
pub(super) type Wanted<'a> = (&'a Engine, Option<&'a HashSet<Id>>);

impl Engine {
    /// The builds are made in turn, once `work` calls its argument. One that fails is left for the engine to
    /// make and report when it is needed.
    pub(super) fn building_ahead<T>(
        &self,
        wanted: &[Wanted],
        work: impl FnOnce(&dyn Fn()) -> Result<T>,
    ) -> Result<T> {
        if self.settings.jobs() == 1 {
            return work(&|| {});
        }
        let mut orders = Vec::new();
        for &(engine, admitted) in wanted {
            engine.lock()?;
            let mut workspace = engine.workspace.clone();
            workspace.frontend = workspace.frontend.without_stages();
            orders.push((workspace, &engine.settings, admitted));
        }
        let (start, started) = mpsc::channel();
        let (result, builds) = thread::scope(|scope| {
            let builder = scope.spawn(move || match started.recv() {
                Ok(()) => orders
                    .iter()
                    .map_while(|(workspace, settings, admitted)| {
                        Builder::new(workspace, settings, &|_| true).ok()?.admitting(*admitted).build().ok()
                    })
                    .collect(),
                Err(mpsc::RecvError) => Vec::new(),
            });
            let result = work(&move || _ = start.send(()));
            let _stage = self.workspace.frontend.begin(Stage::Compiling, None, None);
            (result, builder.join().unwrap_or_else(|panic| resume_unwind(panic)))
        });
        for ((engine, _), build) in wanted.iter().zip(builds) {
            engine.build.get_or_init(|| build);
        }
        result
    }
}
