//! Mutants that have no verdict yet, and those that are withheld, as lines or as JSON.

use crate::{
    policy::plan::is_chosen_by_name,
    report::words::{escape_control, place},
    settings::Settings,
};
use mutest_core::mutant::{Catalog, Id, Location, Mutant, Noise, Operator};
use serde::Serialize;
use std::collections::BTreeSet;

/// Its fields have the names that they have in a report.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed<'a> {
    id: Id,
    file: &'a str,
    function: &'a str,
    mutator_name: Operator,
    location: Location,
    replacement: &'a str,
    description: &'a str,
}

impl<'a> Listed<'a> {
    pub fn of(mutant: &'a Mutant) -> Self {
        let Mutant {
            id, ref file, ref function, operator, location, ref replacement, ref description, ..
        } = *mutant;
        Self { id, file, function, mutator_name: operator, location, replacement, description }
    }

    pub fn line(&self) -> String {
        let Self { id, file, location, description, .. } = self;
        escape_control(&format!("{id}  {}  {description}", place(file, location.start))) + "\n"
    }
}

#[derive(Serialize)]
pub struct Withheld<'a> {
    #[serde(flatten)]
    what: What<'a>,
    reason: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<Noise>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum What<'a> {
    Mutant(Listed<'a>),
    /// Code whose mutants cannot even be named, such as a macro's body.
    Code {
        file: &'a str,
        location: Location,
    },
}

impl Withheld<'_> {
    pub fn is_mutant(&self) -> bool {
        matches!(self.what, What::Mutant(_))
    }

    pub fn place(&self) -> (&str, Location) {
        let (What::Mutant(Listed { file, location, .. }) | What::Code { file, location }) = self.what;
        (file, location)
    }

    pub fn line(&self) -> String {
        let (file, location) = self.place();
        let what = if let What::Mutant(mutant) = &self.what { mutant.description } else { "no mutants" };
        let rule = self.rule.map(|rule| format!(" (rule `{}`)", rule.name())).unwrap_or_default();
        escape_control(&format!("{}  {what}: {}{rule}", place(file, location.start), self.reason)) + "\n"
    }
}

pub fn withheld_in<'a>(catalog: &'a Catalog, settings: &'a Settings) -> impl Iterator<Item = Withheld<'a>> {
    let is_chosen =
        |it: &Mutant| settings.operators.contains(&it.operator) && is_chosen_by_name(settings, catalog, it);
    let named = catalog.withheld.iter().map(|it| (&it.mutant, &it.reason, it.rule));
    let skipped = catalog.mutants.iter().filter_map(|mutant| Some((mutant, mutant.skipped.as_ref()?, None)));
    let mutants = named
        .chain(skipped)
        .filter(move |(mutant, ..)| is_chosen(mutant))
        .map(|(mutant, reason, rule)| Withheld { what: What::Mutant(Listed::of(mutant)), reason, rule });
    let starts = BTreeSet::from_iter(catalog.withheld.iter().map(|it| it.mutant.location.start));
    let unnamed = catalog
        .unmutated
        .iter()
        .filter(|_| settings.function.is_empty())
        .filter(move |code| starts.range(code.location.start..code.location.end).next().is_none());
    mutants.chain(unnamed.map(|code| {
        let what = What::Code { file: &catalog.file, location: code.location };
        Withheld { what, reason: &code.reason, rule: None }
    }))
}

pub fn json(entries: &[impl Serialize]) -> String {
    serde_json::to_string_pretty(entries).expect("a list holds only texts and integers")
}
