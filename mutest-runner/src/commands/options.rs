//! Turns flags into the engine's settings.

use super::{
    arguments::{Filter, Judging, Part},
    open,
    selection::SelectionFlags,
};
use crate::{
    engine::{ChangeSource, Engine},
    error::{Context, Result},
    settings::Settings,
};
use std::{
    fs,
    io::{self, Read},
};

impl Filter {
    pub fn open(&self, flags: &SelectionFlags) -> Result<Engine> {
        let mut engine = open(flags)?.without_members(&self.exclude)?;
        self.apply(&mut engine.settings);
        Ok(engine)
    }

    fn apply(&self, settings: &mut Settings) {
        settings.exclude.extend_from_slice(&self.exclude);
        settings.exclude_function.extend_from_slice(&self.exclude_function);
        if !self.function.is_empty() {
            settings.function.clone_from(&self.function);
        }
        settings.rebuild |= self.rebuild;
        if !self.operators.is_empty() {
            settings.operators.clone_from(&self.operators);
        }
        settings.operators.sort();
        settings.operators.dedup();
    }
}

impl Judging {
    pub fn apply(&self, settings: &mut Settings) {
        settings.jobs = self.jobs.or(settings.jobs);
        settings.timeout = self.timeout.or(settings.timeout);
        settings.doctests &= !self.no_doctests;
        settings.out = self.out.clone().or(settings.out.take());
    }
}

impl Part {
    pub fn change(&self) -> Result<Option<ChangeSource<'_>>> {
        let Some(path) = &self.in_diff else { return Ok(self.since.as_deref().map(ChangeSource::Since)) };
        let mut bytes = Vec::new();
        let read = match path.to_str() {
            Some("-") => io::stdin().read_to_end(&mut bytes),
            _ => fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
        };
        read.input_context(format_args!("read the diff {}", path.display()))?;
        Ok(Some(ChangeSource::Diff(String::from_utf8_lossy(&bytes).into())))
    }
}
