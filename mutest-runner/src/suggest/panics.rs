//! The inputs on which the unmutated code panics or hangs, where nothing says that it should.

use crate::{
    error::Result,
    report::FoundPanic,
    search::{Input, Outcome, Panic, Program, Search, Source, shrink, source::Function, weight},
    secrets,
};
use mutest_core::mutant::{Mutant, Watch};
use std::{
    collections::{BTreeMap, HashSet},
    time::{Duration, Instant},
};

/// Looking into a panic in a library takes a tenth of a second, and into a hang several tenths.
const TIME: Duration = Duration::from_secs(10);
const SKETCHES_PER_PLACE: usize = 3;
const DELIBERATE: [&str; 6] = ["assert", "panic!", "unreachable!", "unimplemented!", "todo!", ".expect("];
/// For words in the message of a panic that nobody wrote, the words in which documentation tells of it.
const TOLD_AS: [(&[&str], &[&str]); 3] = [
    (&["zero"], &["zero", "`0`", " 0"]),
    (&["overflow"], &["overflow", "exceed", "large", "max"]),
    (
        &["bound", "range", "index", "len"],
        &["bound", "range", "len", "exceed", "greater", "larger", "index", "valid"],
    ),
];

/// One for each place, those with the plainest inputs first.
pub fn report(program: &Program, search: &Search, mutants: &[&Mutant]) -> Result<Vec<FoundPanic>> {
    let (plan, source, deadline) = (program.plan, program.source, Instant::now() + TIME);
    let inputs = candidates(program, search);
    let mut places = BTreeMap::new();
    for (input, run) in inputs.iter().zip(program.run(&inputs, &[], deadline)?) {
        let called = source.called_by(&plan.sketch(input).subject(input));
        let panic = match run.map(|it| it.outcome) {
            Some(Outcome::Panic(panic)) if panic.facts.is_empty() => panic,
            Some(Outcome::Hang) if let Some(function) = called.last() => Panic {
                message: "it does not end within millions of steps".into(),
                file: function.scope.file.clone(),
                line: *function.lines.start(),
                facts: Vec::new(),
            },
            _ => continue,
        };
        if is_unexpected(&panic, &called, source) {
            places.entry((panic.file.clone(), panic.line)).or_insert((input.clone(), panic));
        }
    }
    let mut found = Vec::new();
    for (input, panic) in places.into_values() {
        let input = shrunk(program, input, deadline)?;
        let is_near = |it: &&&Mutant| {
            source.function_at(&panic.file, panic.line).is_some_and(|function| {
                it.file == panic.file && function.lines.contains(&it.location.start.line)
            })
        };
        // A mutant that leaves out the work is no fix, and none is for a number that no type could hold.
        let may_fix = |it: &&&Mutant| {
            matches!(it.switching.watch, Watch::Comparison { .. } | Watch::Logic { .. }) && !input.is_huge()
        };
        let near = Vec::from_iter(mutants.iter().filter(is_near).filter(may_fix).copied());
        let run = program.run(std::slice::from_ref(&input), &near, deadline + TIME)?.pop().flatten();
        let (message, not_under) = match run {
            Some(crate::search::Run { outcome: Outcome::Panic(now), kills, .. }) => (now.message, kills),
            _ => (panic.message, Vec::new()),
        };
        let [code, message] = [plan.code(&input), message].map(|it| secrets::mask_parts(&it));
        let panic = FoundPanic {
            input: code,
            message,
            file: panic.file,
            line: panic.line,
            not_under,
            needs_huge_number: input.is_huge(),
        };
        found.push(((input.is_huge(), weight(plan, &input)), panic));
    }
    found.sort_by_key(|(rank, _)| *rank);
    Ok(found.into_iter().map(|(_, panic)| panic).collect())
}

/// Inputs that make only public calls, but for the places at which a test expects a panic.
fn candidates(program: &Program, search: &Search) -> Vec<Input> {
    let plan = program.plan;
    let is_expected = |input: &Input| plan.sketch(input).expects_panic && plan.sketch(input).is_seed(input);
    let expected = search.panics.iter().filter(|(_, all)| all.iter().any(is_expected));
    let expected = HashSet::<_>::from_iter(expected.map(|((place, _), _)| place));
    let mut by_place = BTreeMap::<_, Vec<_>>::new();
    for ((place, _), inputs) in search.panics.iter().filter(|((place, _), _)| !expected.contains(place)) {
        let is_public = |input: &&Input| {
            let called = program.source.called_by(&plan.code(input));
            called.iter().all(|it| called.iter().any(|other| other.name == it.name && other.is_public))
        };
        by_place.entry(place).or_default().extend(inputs.first().filter(is_public).cloned());
    }
    for inputs in by_place.values_mut() {
        inputs.sort_by_cached_key(|it| (it.is_huge(), weight(plan, it) + 8 * plan.code(it).len() as u64));
        inputs.truncate(SKETCHES_PER_PLACE);
    }
    by_place.into_values().flatten().collect()
}

fn is_unexpected(panic: &Panic, called: &[&Function], source: &Source) -> bool {
    let Some(function) = source.function_at(&panic.file, panic.line).filter(|it| !it.scope.test_only) else {
        return false;
    };
    let line = source.text_of(&panic.file).and_then(|text| text.lines().nth(panic.line as usize - 1));
    let is_deliberate = line.is_some_and(|line| DELIBERATE.iter().any(|it| line.contains(it)));
    let documents_it = |function: &Function| {
        let docs = function.docs.to_lowercase();
        let Some(section) = docs.find("panic").and_then(|at| docs[at..].split("# example").next()) else {
            return false;
        };
        // Documentation of one panic, which the function raises itself, is no excuse for another.
        let raises_another = !is_deliberate && DELIBERATE.iter().any(|it| function.body.contains(it));
        let is_told = |(words, told): &(&[&str], &[&str])| {
            words.iter().any(|it| panic.message.contains(it)) && told.iter().any(|it| section.contains(it))
        };
        !raises_another || TOLD_AS.iter().any(is_told)
    };
    // Indexing panics by convention, and so does asking for more memory than there can be.
    let is_usual = function.name.starts_with("index") && function.trait_name().is_some()
        || panic.message.contains("capacity overflow");
    !is_usual && !called.iter().copied().chain([function]).any(documents_it)
}

fn shrunk(program: &Program, input: Input, deadline: Instant) -> Result<Input> {
    let panics = |inputs: &[Input]| {
        let jobs = Vec::from_iter(inputs.iter().map(|it| (it.clone(), &[][..])));
        let kind = |run: Option<crate::search::Run>| match run?.outcome {
            Outcome::Panic(it) => {
                Some((it.file, it.line, it.message.split(|it: char| it.is_ascii_digit()).next()?.to_owned()))
            }
            _ => None,
        };
        program.run_each(&jobs, &[], false, deadline).map(|runs| Vec::from_iter(runs.into_iter().map(kind)))
    };
    let Some(wanted) = panics(std::slice::from_ref(&input))?.pop().flatten() else { return Ok(input) };
    shrink(program.plan, input, |inputs| {
        Ok(panics(inputs)?.iter().position(|it| it.as_ref() == Some(&wanted)))
    })
}
