//! `list`: the mutants that a run would try.

use super::{arguments::ListOptions, asked::Asked, project::Project};
use crate::{
    error::{Error, Result},
    output,
    policy::plan::Plan,
    report::count,
    report::terminal::harmless,
};
use mutest_core::mutant::{Id, Location, Mutant, Operator};
use serde::Serialize;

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

pub fn list(options: &ListOptions) -> Result<()> {
    let ListOptions { json, filter, part, selection } = options;
    let project = Project::open(selection)?.filtered(filter);
    let asked = Asked::resolve(&project, &filter.files, part)?;
    let catalogs = match &asked.change {
        Some(change) => &change.listed,
        None => &project.workspace.list(&project.settings)?,
    };
    asked.check_files(catalogs)?;
    let plan = Plan::new(catalogs, &project.settings, &|mutant| asked.holds(mutant), part.shard);
    let all = catalogs.iter().flat_map(|catalog| &catalog.mutants);
    let mut mutants: Vec<_> = all.filter(|mutant| plan.takes(mutant) && mutant.skipped.is_none()).collect();
    mutants.sort_by_key(|mutant| (&mutant.file, mutant.location.start));

    output::data(&if *json {
        as_json(&mutants)?
    } else {
        mutants.iter().map(|mutant| line(mutant)).collect()
    })?;
    if asked.change.as_ref().is_some_and(|change| !change.tests.is_empty()) {
        output::note("tests have changed too, so a run also takes the code that they reach or reached");
    }
    if !json {
        output::note(&count(mutants.len(), "mutant"));
    }
    Ok(())
}

fn line(mutant: &Mutant) -> String {
    let Mutant { id, file, location: Location { start, .. }, description, .. } = mutant;
    harmless(&format!("{id}  {file}:{}:{}  {description}", start.line, start.column)) + "\n"
}

fn as_json(mutants: &[&Mutant]) -> Result<String> {
    let listed = mutants.iter().map(|mutant| Listed {
        id: mutant.id,
        file: &mutant.file,
        function: &mutant.function,
        mutator_name: mutant.operator,
        location: mutant.location,
        replacement: &mutant.replacement,
        description: &mutant.description,
    });
    serde_json::to_string_pretty(&listed.collect::<Vec<_>>())
        .map_err(|error| Error::Internal(error.to_string()))
}
