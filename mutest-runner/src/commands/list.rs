//! `list`: the mutants that a run would try, or those that are withheld.

use super::{arguments::ListOptions, open};
use crate::{
    engine::Asked,
    error::{Error, Result},
    output,
    policy::plan::{Plan, is_chosen_by_name},
    report::count,
    report::terminal::escape_control,
    settings::Settings,
};
use mutest_core::mutant::{Catalog, Id, Location, Mutant, Noise, Operator};
use serde::Serialize;
use std::collections::BTreeSet;

/// Its fields have the names that they have in a report.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    id: Id,
    file: &'a str,
    function: &'a str,
    mutator_name: Operator,
    location: Location,
    replacement: &'a str,
    description: &'a str,
}

impl<'a> Listed<'a> {
    fn of(mutant: &'a Mutant) -> Self {
        let Mutant {
            id, ref file, ref function, operator, location, ref replacement, ref description, ..
        } = *mutant;
        Self { id, file, function, mutator_name: operator, location, replacement, description }
    }
}

#[derive(Serialize)]
struct Withheld<'a> {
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
    fn place(&self) -> (&str, Location) {
        let (What::Mutant(Listed { file, location, .. }) | What::Code { file, location }) = self.what;
        (file, location)
    }

    fn line(&self) -> String {
        let (file, Location { start, .. }) = self.place();
        let what = if let What::Mutant(mutant) = &self.what { mutant.description } else { "no mutants" };
        let rule = self.rule.map(|rule| format!(" (rule `{}`)", rule.name())).unwrap_or_default();
        escape_control(&format!("{file}:{}:{}  {what}: {}{rule}", start.line, start.column, self.reason))
            + "\n"
    }
}

pub fn list(options: &ListOptions) -> Result<()> {
    let ListOptions { withheld, json, filter, part, selection } = options;
    let mut engine = open(selection)?;
    filter.apply(&mut engine.settings);
    let asked = Asked::resolve(&engine, &filter.files, part.change()?)?;
    let catalogs = engine.list()?;
    asked.check_files(catalogs)?;
    if *withheld {
        return list_withheld(catalogs, &engine.settings, &asked, *json);
    }
    let plan = Plan::new(catalogs, &engine.settings, &|mutant| asked.holds(mutant), part.shard);
    let all = catalogs.iter().flat_map(|catalog| &catalog.mutants);
    let mut mutants: Vec<_> = all.filter(|mutant| plan.takes(mutant) && mutant.skipped.is_none()).collect();
    mutants.sort_by_key(|mutant| (&mutant.file, mutant.location.start));

    output::data(&if *json {
        as_json(mutants.iter().map(|mutant| Listed::of(mutant)))?
    } else {
        mutants.iter().map(|mutant| line(mutant)).collect()
    })?;
    if asked.change.as_ref().is_some_and(|change| change.touches_tests()) {
        output::note("tests have changed too, so a run also takes the code that they reach or reached");
    }
    if !json {
        output::note(&count(mutants.len(), "mutant"));
    }
    Ok(())
}

fn line(mutant: &Mutant) -> String {
    let Mutant { id, file, location: Location { start, .. }, description, .. } = mutant;
    escape_control(&format!("{id}  {file}:{}:{}  {description}", start.line, start.column)) + "\n"
}

fn list_withheld(catalogs: &[Catalog], settings: &Settings, asked: &Asked, json: bool) -> Result<()> {
    let included = catalogs.iter().filter(|catalog| !settings.excludes_file(&catalog.file));
    let mut all = Vec::from_iter(included.flat_map(|it| withheld_in(it, settings)).filter(|withheld| {
        let (file, location) = withheld.place();
        asked.holds_place(file, location)
    }));
    all.sort_by(|one, other| one.place().cmp(&other.place()));
    if json {
        return output::data(&as_json(all.iter())?);
    }
    output::data(&all.iter().map(Withheld::line).collect::<String>())?;
    let mutants = all.iter().filter(|withheld| matches!(withheld.what, What::Mutant(_)));
    output::note(&count(mutants.count(), "withheld mutant"));
    Ok(())
}

fn withheld_in<'a>(catalog: &'a Catalog, settings: &'a Settings) -> impl Iterator<Item = Withheld<'a>> {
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

fn as_json(entries: impl Iterator<Item: Serialize>) -> Result<String> {
    serde_json::to_string_pretty(&Vec::from_iter(entries)).map_err(|error| Error::Internal(error.to_string()))
}
