//! `list`: the mutants that a run would try, or those that are withheld.

use super::arguments::ListOptions;
use crate::{
    engine::Asked,
    error::Result,
    export::list::{self, Listed, Withheld},
    output,
    policy::plan::Plan,
    report::count,
    settings::Settings,
};
use mutest_core::mutant::Catalog;

pub fn list(options: &ListOptions) -> Result<()> {
    let ListOptions { withheld, json, filter, part, selection } = options;
    let engine = filter.open(selection)?;
    engine.check_functions(&filter.function)?;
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

    let listed: Vec<_> = mutants.into_iter().map(Listed::of).collect();
    output::data(&if *json { list::json(&listed) } else { listed.iter().map(Listed::line).collect() })?;
    if asked.change.as_ref().is_some_and(|change| change.touches_tests()) {
        output::note("tests have changed too, so a run also takes the code that they reach or reached");
    }
    if !json {
        output::note(&count(listed.len(), "mutant"));
    }
    Ok(())
}

fn list_withheld(catalogs: &[Catalog], settings: &Settings, asked: &Asked, json: bool) -> Result<()> {
    let included = catalogs.iter().filter(|catalog| !settings.excludes_file(&catalog.file));
    let mut all =
        Vec::from_iter(included.flat_map(|it| list::withheld_in(it, settings)).filter(|withheld| {
            let (file, location) = withheld.place();
            asked.holds_place(file, location)
        }));
    all.sort_by(|one, other| one.place().cmp(&other.place()));
    if json {
        return output::data(&list::json(&all));
    }
    output::data(&all.iter().map(Withheld::line).collect::<String>())?;
    let mutants = all.iter().filter(|withheld| withheld.is_mutant());
    output::note(&count(mutants.count(), "withheld mutant"));
    Ok(())
}
