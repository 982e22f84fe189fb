//! What a comparison has shown of each function, and what that is worth.

use super::{
    cause::Witness,
    explore::Exploration,
    pin::Pins,
    subject::{ChangedItem, NEW, OLD, Sides, Subject, Subjects},
};
use crate::{
    report::review,
    search::{Plan, Source},
    secrets,
    workspace::Workspace,
};
use mutest_core::mutant::{Id, Location};
use std::collections::{BTreeMap, BTreeSet, HashSet};

#[derive(Default)]
pub struct Comparison {
    /// The changed functions, and the other changed items that could not be compared.
    pub functions: Vec<Compared>,
    pub differences: Vec<Difference>,
    /// The mutants that inputs tell apart on which the versions agree, in the base and in the working tree.
    pub detected: Sides<HashSet<Id>>,
    /// In the working tree: the changed constants and macros, of which every use was compared.
    compared_items: Vec<(String, Location)>,
    pub(super) test_data: Vec<String>,
}

pub struct Compared {
    pub file: String,
    pub function: String,
    pub location: Location,
    /// Otherwise only the base has it.
    pub is_present: bool,
    pub result: FunctionResult,
    /// Those of the working tree.
    mutants: Vec<Id>,
    /// Its file and a line in the base, if it was not compared only for want of inputs.
    pub unreached_at: Option<(String, u32)>,
    /// No input that ran it differed, even for a cause elsewhere.
    always_agrees: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FunctionResult {
    /// With an index into the differences.
    Differs(usize),
    NoDifference {
        inputs: u64,
        detected: usize,
        mutants: usize,
    },
    NotCompared(String),
}

pub struct Difference {
    pub file: String,
    pub function: String,
    pub line: u32,
    /// Rust code.
    pub input: String,
    pub before: String,
    pub after: String,
    /// By file: the changed lines that the input runs through.
    pub lines: BTreeMap<String, BTreeSet<u32>>,
    /// The mutants of the working tree that stand for its way through the change.
    pub mutants: HashSet<Id>,
    pub is_reproduced: bool,
    pub(super) pins: Option<Pins>,
    /// Its cause, and the added and removed functions that it runs through.
    subjects: Vec<usize>,
}

impl Difference {
    /// `number` counts the earlier differences in functions of the same name.
    pub(super) fn of(
        witness: &Witness,
        number: usize,
        subjects: &[Subject],
        plan: &Plan,
        workspaces: Sides<&Workspace>,
        sources: &Sides<Source>,
    ) -> Option<Self> {
        let (run, body) = (&witness.run, subjects[witness.subject].body());
        let found = run.outcomes[OLD].difference(&run.outcomes[NEW])?;
        let suffix = if number == 0 { String::new() } else { format!("_{}", number + 1) };
        let name = format!("{}{suffix}_keeps_its", body.bare_name());
        let helpers = run.entered.iter().copied().filter(|&it| !subjects[it].is_on_both_sides());
        let lines = witness.lines.get(&body.file).into_iter().flatten();
        Some(Self {
            file: body.file.clone(),
            function: body.name.clone(),
            line: lines
                .copied()
                .find(|&line| body.location.spans_line(line))
                .unwrap_or(body.location.start.line),
            input: secrets::mask_parts(&(plan.code(&run.input) + &found.path)),
            pins: Pins::of(run, plan, workspaces, sources, &name),
            before: secrets::mask_parts(&found.before),
            after: secrets::mask_parts(&found.after),
            lines: witness.lines.clone(),
            mutants: witness.mutants.clone(),
            is_reproduced: false,
            subjects: helpers.chain([witness.subject]).collect(),
        })
    }

    /// A test that passes on the old code and fails on the new.
    pub fn test(&self) -> Option<&str> {
        self.pins.as_ref()?.for_user().map(|test| &*test.code)
    }

    fn for_report(&self) -> review::Difference {
        review::Difference {
            file: self.file.clone(),
            function: self.function.clone(),
            line: self.line,
            input: self.input.clone(),
            before: self.before.clone(),
            after: self.after.clone(),
            test: self.test().map(Into::into),
        }
    }
}

impl Compared {
    fn new(subject: &Subject, result: FunctionResult) -> Self {
        let body = subject.body();
        let is_present = subject.bodies[NEW].is_some();
        Self {
            file: body.file.clone(),
            function: body.name.clone(),
            location: body.location,
            is_present,
            result,
            mutants: Vec::new(),
            unreached_at: None,
            always_agrees: false,
        }
    }
}

impl Comparison {
    pub(super) fn without_runs(subjects: &Subjects, reason: &str) -> Self {
        let old = subjects.functions.iter().filter(|subject| subject.bodies[OLD].is_some());
        let functions = old.map(|subject| Compared::new(subject, FunctionResult::NotCompared(reason.into())));
        let mut comparison = Self { functions: functions.collect(), ..Self::default() };
        for item in &subjects.items {
            comparison.add_item(item, item.obstacle.clone());
        }
        comparison
    }

    pub(super) fn of(subjects: &Subjects, exploration: &Exploration, differences: Vec<Difference>) -> Self {
        let result = |at: usize| match differences.iter().position(|it| it.subjects.contains(&at)) {
            Some(difference) => Some(FunctionResult::Differs(difference)),
            None => without_difference(at, exploration),
        };
        let results = Vec::from_iter((0..subjects.functions.len()).map(result));
        let listed = subjects.functions.iter().enumerate().filter_map(|(at, subject)| {
            let is_listed =
                |it: &FunctionResult| subject.is_edited || matches!(it, FunctionResult::Differs(_));
            let result = results[at].clone().filter(is_listed)?;
            let mutants = exploration.sites[at][NEW].iter().flat_map(|it| &it.mutants);
            let is_unreached = subject.bodies[NEW].is_some() && exploration.lacks_inputs(at);
            let old = subject.bodies[OLD].as_ref().filter(|_| is_unreached);
            Some(Compared {
                mutants: mutants.map(|(_, id)| *id).collect(),
                unreached_at: old.map(|body| (body.file.clone(), body.location.end.line)),
                always_agrees: exploration.disagreeing[at] == 0,
                ..Compared::new(subject, result)
            })
        });
        let mut comparison = Self {
            functions: listed.collect(),
            detected: exploration.evidence.each_ref().map(|evidence| evidence.detected.clone()),
            differences,
            compared_items: Vec::new(),
            test_data: subjects.test_data.clone(),
        };
        for item in &subjects.items {
            let old_users = item.users.iter().filter(|&&user| subjects.functions[user].bodies[OLD].is_some());
            let has_run = |user: &usize| {
                exploration.agreeing[*user] > 0 || matches!(results[*user], Some(FunctionResult::Differs(_)))
            };
            // An edited function answers for itself.
            let is_unseen =
                old_users.clone().any(|&user| !subjects.functions[user].is_edited && results[user].is_some())
                    && !item.users.iter().any(has_run);
            let unseen = is_unseen.then(|| "no input ran the code that uses it".into());
            comparison.add_item(item, item.obstacle.clone().or(unseen));
            let is_compared =
                |user: &usize| !matches!(results[*user], None | Some(FunctionResult::NotCompared(_)));
            if item.side == NEW
                && item.obstacle.is_none()
                && old_users.count() > 0
                && item.users.iter().all(is_compared)
            {
                comparison.compared_items.push((item.file.clone(), item.location));
            }
        }
        comparison
    }

    fn add_item(&mut self, item: &ChangedItem, obstacle: Option<String>) {
        let is_listed = self.functions.iter().any(|it| it.file == item.file && it.function == item.name);
        self.functions.extend(obstacle.filter(|_| !is_listed).map(|reason| Compared {
            file: item.file.clone(),
            function: item.name.clone(),
            location: item.location,
            is_present: item.side == NEW,
            result: FunctionResult::NotCompared(reason),
            mutants: Vec::new(),
            unreached_at: None,
            always_agrees: false,
        }));
    }

    /// Direct calls can only show that two versions agree. Where they differ, no caller may pass that input.
    pub fn add_direct_calls(&mut self, direct: Self) {
        for compared in self.functions.iter_mut().filter(|it| it.unreached_at.is_some()) {
            let is_it = |it: &&Compared| it.file == compared.file && it.location == compared.location;
            let Some(called) = direct.functions.iter().find(is_it) else { continue };
            match (&called.result, &mut compared.result) {
                (&FunctionResult::Differs(at), FunctionResult::NotCompared(reason)) => {
                    let Difference { input, before, after, .. } = &direct.differences[at];
                    *reason += &format!(", and a direct `{input}` seems to give `{after}` for `{before}`");
                }
                (FunctionResult::NoDifference { .. }, result) if called.always_agrees => {
                    *result = called.result.clone();
                    self.detected[NEW]
                        .extend(called.mutants.iter().filter(|id| direct.detected[NEW].contains(id)));
                }
                _ => {}
            }
        }
    }

    /// Takes back each difference that plain builds have not shown.
    pub(super) fn withdraw_unreproduced(&mut self) {
        for compared in &mut self.functions {
            let FunctionResult::Differs(first) = compared.result else { continue };
            let Difference { file, function, input, before, after, .. } = &self.differences[first];
            let is_shown = |it: &Difference| it.is_reproduced && it.file == *file && it.function == *function;
            compared.result = match self.differences.iter().position(is_shown) {
                Some(shown) => FunctionResult::Differs(shown),
                None => FunctionResult::NotCompared(format!(
                    "`{input}` seemed to give `{after}` for `{before}`, but no test on plain builds has shown that"
                )),
            };
        }
    }

    pub fn reproduced(&self) -> impl Iterator<Item = &Difference> {
        self.differences.iter().filter(|difference| difference.is_reproduced)
    }

    pub fn for_report(&self) -> Vec<review::Difference> {
        self.reproduced().map(Difference::for_report).collect()
    }

    /// The places in the working tree whose logic a comparison answers for.
    pub fn answered_places(&self) -> Vec<(String, Location)> {
        let same = self.functions.iter().filter(|it| it.is_present && it.has_no_difference());
        same.map(|it| (it.file.clone(), it.location)).chain(self.compared_items.iter().cloned()).collect()
    }

    pub fn function_at(&self, file: &str, line: u32, mutants: &[Id]) -> Option<&Compared> {
        self.functions.iter().find(|it| it.holds(file, line, mutants))
    }
}

impl Compared {
    /// Whether it holds this line of the working tree, or these mutants of a constant act in it.
    pub fn holds(&self, file: &str, line: u32, mutants: &[Id]) -> bool {
        self.is_present
            && self.file == file
            && (self.location.spans_line(line) || mutants.iter().any(|id| self.mutants.contains(id)))
    }

    pub fn has_no_difference(&self) -> bool {
        matches!(self.result, FunctionResult::NoDifference { .. })
    }
}

/// `None` for a function that is only added or removed, and that no input enters. It has no other version, and
/// the lines that call it answer for it.
fn without_difference(at: usize, exploration: &Exploration) -> Option<FunctionResult> {
    let (subject, inputs) = (&exploration.subjects[at], exploration.agreeing[at]);
    let not_compared = |reason: String| Some(FunctionResult::NotCompared(reason));
    if let Some(obstacle) = &subject.obstacle {
        return not_compared(obstacle.clone());
    }
    if !exploration.is_traced(at) {
        return not_compared("it has no mutants, so no run shows that an input ran it".into())
            .filter(|_| subject.is_on_both_sides());
    }
    if exploration.differs_unsteadily(at) {
        return not_compared(
            "a result differs, but also rests on hash order, the clock or a variable".into(),
        );
    }
    if inputs == 0 {
        let reason = match exploration.disagreeing[at] > 0 {
            true => "every input that ran it also ran code that differs",
            false => "no input ran it on both versions",
        };
        return not_compared(reason.into()).filter(|_| subject.is_on_both_sides());
    }
    for (side, version) in [(NEW, ""), (OLD, " of the old code")] {
        let lines = Vec::from_iter(exploration.lines_not_run(at, side).iter().map(u32::to_string));
        if !lines.is_empty() {
            let noun = if lines.len() == 1 { "line" } else { "lines" };
            return not_compared(format!("no input ran {noun} {}{version}", lines.join(", ")));
        }
    }
    let (detected, mutants) = exploration.detected_and_all_mutants(at);
    if exploration.is_unobserved(at) {
        return not_compared(format!("{inputs} inputs ran it, but no result depends on what it does"));
    }
    match [OLD, NEW].map(|side| exploration.unseen_change(at, side)) {
        [Some(line), None] => {
            return not_compared(format!(
                "no result shows what line {line} of the old code did, and it may be gone"
            ));
        }
        // Without effects, added code that no result shows does nothing.
        [old, Some(line)] if old.is_some() || subject.has_effects => {
            return not_compared(format!("no result shows what the change in line {line} does"));
        }
        _ => {}
    }
    Some(FunctionResult::NoDifference { inputs, detected, mutants: mutants.len() })
}
