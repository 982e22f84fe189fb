//! Whether a change leaves the code less tested than it found it. Sources and verdicts go in, and
//! findings come out.

mod affected;
pub mod evidence;
mod exemptions;
mod finding;
mod settings;
#[cfg(test)]
mod tests;
mod unjudged;
mod verdicts;

pub use affected::{Affected, AtRisk, Reach};
pub use finding::{Cause, FindingKind, GateFinding, Policy, grouped, joined};
pub use verdicts::LostKill;

use crate::{
    baseline::version::Version,
    change::{ChangedFile, ChangedLines},
    error::Result,
    policy::identity::file::{File, Files},
    report::{MutantResult, Report},
    settings::Settings,
};
use mutest_core::{
    mutant::{Catalog, Id, Location},
    source::outline,
};
use std::collections::{BTreeMap, HashSet};

/// The production code on one side of the change.
pub struct Side<'a> {
    pub catalogs: &'a [Catalog],
    /// The changed files that have no catalog, each with its text.
    pub others: Vec<(&'a str, &'a str)>,
}

pub struct Review<'a> {
    changes: &'a [ChangedFile],
    lines: ChangedLines,
    settings: &'a Settings,
    /// The base's, and the working tree's.
    catalogs: [&'a [Catalog]; 2],
    before: Version<'a>,
    after: Version<'a>,
    /// The logic that a comparison with the base answers for, so that it needs no mutant.
    pub compared: Vec<(String, Location)>,
}

impl<'a> Review<'a> {
    pub fn new(changes: &'a [ChangedFile], settings: &'a Settings, sides: [Side<'a>; 2]) -> Self {
        let catalogs = [sides[0].catalogs, sides[1].catalogs];
        let [before, after] = sides.map(Side::files);
        let [before, after] = Version::both(before, after);
        Self {
            changes,
            lines: ChangedLines::of(changes),
            settings,
            catalogs,
            before,
            after,
            compared: Vec::new(),
        }
    }

    /// One for each mutant. Each report accounts for all the mutants of its side, if only as left out.
    pub fn findings(
        &self,
        base: &Report,
        report: &Report,
        has_weaker_killer: &dyn Fn(&MutantResult) -> bool,
    ) -> Result<(Vec<GateFinding>, Vec<LostKill>)> {
        let findings = exemptions::added(self)?;
        let mut unjudged = unjudged::logic(self, report);
        // One exemption stands for all that it hides in its file.
        unjudged.retain(|it| {
            it.kind != FindingKind::Exemption || findings.iter().all(|known| known.file != it.file)
        });
        unjudged::add_unbuilt(self, &mut unjudged);
        let (of_verdicts, lost_kills) = verdicts::compare(self, base, report, &findings, has_weaker_killer);
        Ok(([findings, of_verdicts, unjudged].concat(), lost_kills))
    }

    /// The mutants of new logic that only a rebuild can judge, less those that the base had too.
    pub fn withheld_from_new_logic(&self) -> HashSet<Id> {
        let [earlier, present] = self.catalogs.map(|catalogs| {
            catalogs.iter().flat_map(|it| &it.withheld).filter(|it| it.rule.is_none()).map(|it| &it.mutant)
        });
        let earlier: HashSet<_> = earlier.map(|mutant| mutant.id).collect();
        let is_unjudged =
            self.unjudged(&Report::new(Default::default(), Default::default(), Default::default()));
        present
            .filter(|it| is_unjudged(&it.file, it.location) && !earlier.contains(&it.id))
            .map(|it| it.id)
            .collect()
    }

    /// The mutants that stand on the lines where none was judged.
    pub fn in_unjudged_logic(&self, report: &Report) -> HashSet<Id> {
        let is_unjudged = self.unjudged(report);
        report.results().filter(|(file, it)| is_unjudged(file, it.location)).map(|(_, it)| it.id).collect()
    }

    fn unjudged(&self, report: &Report) -> impl Fn(&str, Location) -> bool + use<> {
        let mut gaps = unjudged::logic(self, report);
        gaps.retain(|gap| gap.kind != FindingKind::Exemption);
        move |file, Location { start, end }| {
            gaps.iter().any(|gap| gap.file == file && gap.lines[0] <= end.line && start.line <= gap.lines[1])
        }
    }
}

impl<'a> Side<'a> {
    fn files(self) -> Files<'a> {
        let listed = self.catalogs.iter().map(|it| (&*it.file, &*it.source, &it.functions[..]));
        let others = self.others.into_iter().map(|(path, text)| (path, text, &[][..]));
        let file = |(path, text, functions)| {
            let test_code = outline(text, path).map(|outline| outline.test_code).unwrap_or_default();
            (path, File::new(text, functions, &test_code))
        };
        others.chain(listed).map(file).collect::<BTreeMap<_, _>>()
    }
}
