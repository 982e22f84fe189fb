//! New logic that stands where no mutant was judged.

use super::{Cause, FindingKind, GateFinding, Review, exemptions::is_skip};
use crate::{
    baseline::version::Version,
    change::unbuilt_mutants,
    policy::identity::{
        file::{File, Item, ItemKind},
        spelling::{names, numbered, shape},
        words::{Kind, Word},
    },
    report::{IgnoredAs, MutantResult, Report, Status},
};
use mutest_core::mutant::{Catalog, Digest, Location, Mutant, Noise, Operator};
use std::{collections::HashSet, ops::Range};

/// The noise rules that leave out no logic of the program's own.
const HARMLESS_RULES: [Noise; 8] = {
    use Noise::*;
    [Logging, Messages, Capacity, Equivalent, DefaultBody, Timeouts, Buffers, FormatterErrors]
};

/// The rules that a mark in the source calls up.
const MARKED_RULES: [Noise; 2] = [Noise::Generated, Noise::TestHelpers];

/// Code that has no mutants.
struct Stretch<'v, 'a> {
    path: &'a str,
    file: &'v File<'a>,
    /// The innermost around it, or itself.
    item: &'v Item<'a>,
    range: Range<usize>,
    reason: String,
    shape: Digest,
}

impl<'a> Stretch<'_, 'a> {
    fn words(&self) -> &[Word<'a>] {
        &self.file.words[self.range.clone()]
    }

    /// A mutant that replaces a whole macro call says nothing of what is in it.
    fn holds(&self, mutant: &Range<usize>) -> bool {
        let is_whole_call = self.item.kind == ItemKind::Function && *mutant == self.range;
        self.range.contains(&mutant.start) && mutant.end <= self.range.end && !is_whole_call
    }

    /// Whether the line only names the value of a field that this had no value for. Its readers are new code.
    fn lacks_field_of(&self, line: &[Word]) -> bool {
        let [field, colon, _, comma] = line else { return false };
        let could_set_it = |word: &Word| word.text == field.text || word.text == "..";
        colon.text == ":" && comma.text == "," && !self.words().iter().any(could_set_it)
    }

    fn is_closure(&self) -> bool {
        self.words().first().is_some_and(|word| matches!(word.text, "|" | "||"))
    }

    fn lines(&self) -> impl Iterator<Item = &[Word<'a>]> {
        self.words().chunk_by(|one, next| self.file.line(one) == self.file.line(next))
    }
}

pub fn logic(review: &Review, report: &Report) -> Vec<GateFinding> {
    let mut earlier = stretches(&review.before, review.catalogs[0]);
    let mut present = stretches(&review.after, review.catalogs[1]);
    // One that was there all along is matched before any copy of it.
    for is_same_place in [true, false] {
        present.retain(|new| {
            let is_it = |old: &Stretch| {
                old.shape == new.shape
                    && (!is_same_place || (old.path, old.item.name) == (new.path, new.item.name))
            };
            earlier.iter().position(is_it).map(|at| earlier.swap_remove(at)).is_none()
        });
    }
    present.retain(|it| it.reason != NOT_BUILT || !has_built_twin(it, review.catalogs[1]));
    let text = |line: &[Word]| shape(line, &|_| None);
    let old_lines: HashSet<_> =
        earlier.iter().flat_map(|old| old.lines().map(|line| (old.item.name, text(line)))).collect();
    let finding = |stretch: &Stretch| {
        let Stretch { path, file, item, reason, .. } = stretch;
        let is_constant = item.kind == ItemKind::Constant;
        let former = earlier.iter().find(|old| is_constant && old.item.name == item.name);
        let (is_changed, is_unbuilt) = (former.is_some(), reason == NOT_BUILT);
        let is_function = is_unbuilt || (is_constant && stretch.is_closure());
        let is_new = |line: &&[Word]| {
            let changes_value = former.is_some_and(|old| !old.lacks_field_of(line));
            (changes_value
                || line.iter().any(|word| word.decides() || (is_function && word.kind == Kind::Method)))
                && !old_lines.contains(&(item.name, text(line)))
        };
        let lines: Vec<_> = stretch.lines().filter(is_new).map(|line| file.line(&line[0])).collect();
        let lines = [*lines.first()?, *lines.last()?];
        // The mutants at its uses answer for a new constant that only names a value.
        let logic = stretch.words().iter().filter(|word| word.is_logic() && word.text != "-");
        let names_a_value = is_constant && !is_changed && logic.count() <= 1;
        if names_a_value || judged(report, path).any(|it| stretch.holds(&file.range(it.location))) {
            return None;
        }
        if is_rebuilt_whole(stretch, report) {
            return None;
        }
        let what = if is_changed { "the changed constant" } else { "new logic in" };
        let is_exempt =
            review.settings.excludes_file(path) || file.words[item.whole.clone()].windows(3).any(is_skip);
        let (kind, text) = match (is_exempt, marked_rule(review, stretch)) {
            (true, _) => (FindingKind::Exemption, format!("{what} `{}` is skipped or excluded", item.name)),
            (_, Some(rule)) => {
                (FindingKind::Exemption, format!("`{}` has no mutants, as {}", item.name, rule.reason()))
            }
            (_, None) => {
                let kind = if is_unbuilt { FindingKind::Unbuilt } else { FindingKind::Unjudged };
                (kind, format!("{what} `{}` has no judged mutant: {reason}", item.name))
            }
        };
        Some(GateFinding { lines, ..GateFinding::at(kind, path, 0, text) })
    };
    let is_compared = |finding: &GateFinding| {
        let holds =
            |(file, place): &(String, Location)| *file == finding.file && place.spans_line(finding.lines[0]);
        finding.kind == FindingKind::Unjudged && review.compared.iter().any(holds)
    };
    present
        .iter()
        .filter_map(finding)
        .chain(not_switched(review, report))
        .filter(|it| !is_compared(it))
        .collect()
}

/// Adds the logic that a `cfg` leaves out of a function that is built.
pub fn add_unbuilt(review: &Review, findings: &mut Vec<GateFinding>) {
    let mut unbuilt = unbuilt_mutants(review.changes, &review.lines, review.catalogs[1]);
    let is_built = |mutant: &Mutant| {
        let catalogs = review.catalogs[1].iter().filter(|catalog| catalog.file == mutant.file);
        catalogs.flat_map(|catalog| &catalog.mutants).any(|it| it.function == mutant.function)
    };
    unbuilt.retain(|(mutant, _)| is_built(mutant) && !review.settings.excludes_file(&mutant.file));
    findings.extend(unbuilt.into_iter().map(|(Mutant { file, function, location, .. }, condition)| {
        let text = format!("new logic in `{function}` is not built, as `cfg({condition})` does not hold");
        GateFinding {
            cause: Some(Cause::Function(function)),
            ..GateFinding::at(FindingKind::Unbuilt, &file, location.start.line, text)
        }
    }));
}

/// Whether a namesake that is built has the same body, as where only one of the two can be `const`.
fn has_built_twin(Stretch { path, file, item, .. }: &Stretch, catalogs: &[Catalog]) -> bool {
    let catalogs = catalogs.iter().filter(|catalog| catalog.file == *path);
    let built = catalogs.flat_map(|it| it.mutants.iter().chain(it.withheld.iter().map(|it| &it.mutant)));
    let starts = Vec::from_iter(built.map(|mutant| file.range(mutant.location).start));
    let body = |item: &Item| file.words[item.content.clone()].iter().map(|word| word.text);
    file.items.iter().any(|other| {
        other.name == item.name
            && body(other).eq(body(item))
            && starts.iter().any(|at| other.whole.contains(at))
    })
}

/// A `const fn` of which each mutant was rebuilt is judged like any other function, even if none compiled.
fn is_rebuilt_whole(Stretch { path, file, item, range, .. }: &Stretch, report: &Report) -> bool {
    let results = report.files.get(*path).into_iter().flat_map(|file| &file.mutants);
    let own = Vec::from_iter(results.filter(|it| range.contains(&file.range(it.location).start)));
    let is_tried = |it: &&MutantResult| it.rebuilt && !matches!(it.status, Status::Ignored | Status::Pending);
    item.kind == ItemKind::Function && *range == item.content && !own.is_empty() && own.iter().all(is_tried)
}

fn marked_rule(review: &Review, stretch: &Stretch) -> Option<Noise> {
    let catalogs = review.catalogs[1].iter().filter(|catalog| catalog.file == stretch.path);
    let mut marked = catalogs
        .flat_map(|it| &it.withheld)
        .filter(|it| it.rule.is_some_and(|it| MARKED_RULES.contains(&it)));
    marked.find(|it| stretch.range.contains(&stretch.file.range(it.mutant.location).start))?.rule
}

fn judged<'r>(report: &'r Report, path: &str) -> impl Iterator<Item = &'r MutantResult> + use<'r> {
    let results = report.files.get(path).into_iter().flat_map(|file| &file.mutants);
    results.filter(|it| {
        it.status.is_detected()
            || it.status.is_undetected()
            || it.is_unconfinable()
            || it.ignored_as == Some(IgnoredAs::Accepted)
    })
}

fn stretches<'v, 'a>(version: &'v Version<'a>, catalogs: &[Catalog]) -> Vec<Stretch<'v, 'a>> {
    let definitions =
        version.files.values().flat_map(|file| &file.items).filter(|it| it.kind == ItemKind::Macro);
    let own_macros: HashSet<_> = definitions.map(|item| item.name).collect();
    let mut found = Vec::new();
    for (&path, file) in &version.files {
        let catalog = catalogs.iter().find(|catalog| catalog.file == path);
        let start = |location| file.range(location).start;
        let mutated: Vec<_> =
            catalog.iter().flat_map(|it| &it.mutants).map(|it| start(it.location)).collect();
        let unmutated: Vec<_> = catalog
            .iter()
            .flat_map(|it| &it.unmutated)
            .map(|it| (file.range(it.location), &*it.reason))
            .collect();
        let mut add = |item, range: Range<usize>, reason: &str| {
            let words = &file.words[range.clone()];
            let variables = names(words, &[Kind::Variable]);
            let shape = shape(words, &|word| numbered(&variables, word).or_else(|| version.stand_in(word)));
            found.push(Stretch { path, file, item, range, reason: reason.into(), shape });
        };
        for item in &file.items {
            let content = item.content.clone();
            match item.kind {
                // No code can use its value: it is an assertion, which the compiler checks.
                ItemKind::Constant
                    if item.name == "_" && file.words[content.clone()].iter().all(|it| it.text != "fn") => {}
                ItemKind::Constant => add(item, content, "it is evaluated at compile time"),
                ItemKind::Macro => add(item, content, "it is inside a macro"),
                ItemKind::Function if mutated.iter().any(|at| item.whole.contains(at)) => {
                    let is_item = |range: &Range<usize>| {
                        file.items
                            .iter()
                            .any(|it| it.kind != ItemKind::Function && it.whole.contains(&range.start))
                    };
                    for (range, reason) in
                        unmutated.iter().filter(|(it, _)| content.contains(&it.start) && !is_item(it))
                    {
                        add(item, range.clone(), reason);
                    }
                    for at in content.filter(|&at| {
                        file.words[at].kind == Kind::Macro && own_macros.contains(file.words[at].text)
                    }) {
                        if !unmutated.iter().any(|(range, _)| range.contains(&at)) {
                            add(item, file.group(at + 2), "it is inside a macro call");
                        }
                    }
                }
                ItemKind::Function => {
                    let withheld = catalog
                        .iter()
                        .flat_map(|it| &it.withheld)
                        .filter(|it| item.whole.contains(&start(it.mutant.location)));
                    let (harmless, others): (Vec<_>, Vec<_>) =
                        withheld.partition(|it| it.rule.is_some_and(|rule| HARMLESS_RULES.contains(&rule)));
                    let stated =
                        unmutated.iter().find(|(range, _)| item.whole.contains(&range.start)).map(|it| it.1);
                    let reason = stated.or(others.first().map(|it| &*it.reason));
                    let reason = reason.or(harmless.is_empty().then_some(NOT_BUILT));
                    reason.into_iter().for_each(|reason| add(item, content.clone(), reason));
                }
                ItemKind::Type | ItemKind::Import => {}
            }
        }
    }
    found
}

const NOT_BUILT: &str =
    "this run does not instrument it, with these packages and features and on this system";

/// The changed lines whose mutants were made, but could not be switched on.
fn not_switched(review: &Review, report: &Report) -> Vec<GateFinding> {
    let is_new = |id| {
        let mut mutants = review.catalogs[1].iter().flat_map(|catalog| &catalog.mutants);
        mutants.any(|mutant| mutant.id == id && review.lines.touch(mutant))
    };
    let finding = |(path, mutant): (&str, &MutantResult)| {
        let line = mutant.location.start.line;
        let is_unjudged = matches!(mutant.ignored_as, Some(IgnoredAs::Withdrawn | IgnoredAs::Unswitchable))
            && review.after.functions.get(&(path, &*mutant.function))?.has_new_logic
            && is_new(mutant.id)
            && !judged(report, path).any(|it| it.operator != Operator::Body && it.location.spans_line(line));
        let text = format!(
            "new logic in `{}` has no judged mutant: {}",
            mutant.function,
            mutant.status_reason.as_ref()?
        );
        let cause = Some(Cause::Function(mutant.function.clone()));
        is_unjudged.then(|| GateFinding { cause, ..GateFinding::at(FindingKind::Unjudged, path, line, text) })
    };
    report.results().filter_map(finding).collect()
}
