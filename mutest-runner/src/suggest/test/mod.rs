//! The text of a suggested test, or of the assertions for an existing one.

mod assertion;
mod finish;
mod imports;
mod layout;
mod names;
mod rustfmt;
mod style;
mod unused;

pub use finish::finish;
pub use rustfmt::Formatter;

use super::{
    choose::Witness,
    name::{Name, Subject},
};
use crate::search::{
    Change, Check, Difference, Extension, Fact, Input, Kill, Outcome, Place, Plan, Snippet, Source, code,
    source::Function,
};
use imports::imported_name;
use mutest_core::mutant::Mutant;
use std::{cmp::Reverse, collections::BTreeSet};
use style::Style;

/// Each costs a build.
const MOST_REWRITES: u32 = 3;
/// With more steps, an input is a story of its own.
const MOST_JOINED_STEPS: usize = 6;
const LONGEST_ROW: usize = 110;
/// A value that is no longer says more than `is_ok` does, at no cost.
const LONGEST_SHORT_VALUE: usize = 40;

#[derive(Clone)]
pub struct Draft<'a> {
    source: &'a Source,
    pub place: Place,
    pub kills: Vec<Kill>,
    facts: Vec<Fact>,
    /// The positions of those that it asserts, and of those that it must not or cannot.
    asserted: Vec<usize>,
    unfit: Vec<usize>,
    /// Without its imports.
    snippet: Snippet,
    /// The same as the search ran it, in case it does not compile in its better layout.
    searched: Option<Snippet>,
    style: Style,
    /// The function and the line of the mutant that it was chosen for.
    mutated_code: String,
    pub mutant_line: u32,
    /// Those that it may need, and those that the compiler found unused.
    imports: BTreeSet<String>,
    needless_imports: BTreeSet<String>,
    /// The test that takes its assertions, which has the set-up already.
    extension: Option<(&'a Function, Extension)>,
    pub name: Name,
    /// Lints that the test cannot help setting off.
    allowed: BTreeSet<String>,
    rewrites: u32,
}

impl<'a> Draft<'a> {
    pub fn new(
        Witness { input, facts, kills, extends, .. }: Witness,
        source: &'a Source,
        plan: &Plan,
        mutants: &[&Mutant],
    ) -> Self {
        let sketch = plan.sketch(&input);
        let mut draft = Self { facts, kills, ..Self::bare(source, plan, &input, sketch.place.clone()) };
        draft.extension = sketch.extended_function(&input, source).filter(|_| extends);
        let (mut changes, code) = (sketch.describe(&input), draft.snippet.on_one_line());
        changes.retain(|change| !matches!(change, Change::Value(_, value) if !code.contains(value)));
        // A made-up list shrinks to nothing wherever it does not matter.
        let is_emptied = |it: &Change| matches!(it, Change::Value(_, value) if value.ends_with(">::new()"));
        changes.retain(|change| sketch.is_from_test || !is_emptied(change));
        if draft.extension.is_none() {
            draft.snippet = draft.snippet.inlined();
            let improved = layout::improved(&draft.snippet, &draft.place.scope, source);
            draft.searched = improved.map(|it| std::mem::replace(&mut draft.snippet, it));
        }
        draft.style = Style::of(&draft.snippet, &draft.place.scope, source);
        let killed = Vec::from_iter(
            draft.kills.iter().filter_map(|kill| mutants.iter().copied().find(|it| it.id == kill.id)),
        );
        if let Some(lead) = killed.first() {
            draft.mutant_line = lead.location.start.line;
            let line =
                source.text_of(&lead.file).and_then(|it| it.lines().nth(draft.mutant_line as usize - 1));
            draft.mutated_code = format!("{} {}", lead.function, line.unwrap_or_default()).to_lowercase();
        }
        // The helper that would write the expected value may be the very call that is tested.
        let is_tautology = |fact: &Fact| matches!(&fact.check, Check::Equals(code) if *code == format!("{}{}", draft.snippet.subject, fact.path));
        let is_unfit =
            |at: &usize| draft.facts[*at].quotes_foreign_words(source) || is_tautology(&draft.facts[*at]);
        draft.unfit = (0..draft.facts.len()).filter(is_unfit).collect();
        draft.choose_facts();
        draft.expect_any_panic();
        let facts = &Vec::from_iter(draft.asserted.iter().map(|&at| &draft.facts[at]));
        let (snippet, is_made_up) = (&draft.snippet, !sketch.is_from_test);
        draft.name =
            Name::of(&Subject { snippet, changes: &changes, is_made_up, facts, killed: &killed, source });
        draft.avoid_shared_files();
        draft
    }

    pub fn pinning(
        source: &'a Source,
        plan: &Plan,
        input: &Input,
        outcome: &Outcome,
        difference: &Difference,
        name: &str,
    ) -> Option<Self> {
        let (place, facts) = (plan.place_in(&plan.sketch(input).place, source)?, outcome.facts());
        let is_it = |fact: &Fact| fact.path == difference.path && fact.value == difference.before;
        let at = facts
            .iter()
            .position(is_it)
            .or_else(|| facts.iter().position(|it| it.path.starts_with(&difference.path)))?;
        let mut draft = Self {
            facts: facts.into(),
            asserted: vec![at],
            name: Name::given(name),
            ..Self::bare(source, plan, input, place)
        };
        draft.expect_any_panic();
        draft.avoid_shared_files();
        // No build tells of the results that its steps leave unused.
        for step in &mut draft.snippet.setup {
            if unused::may_warn(&step.code, source) {
                step.code.insert_str(0, "let _ = ");
            }
        }
        let is_bare = matches!(draft.facts.first(), Some(Fact { check: Check::Panics(_), .. }));
        if is_bare && unused::may_warn(&format!("{};", draft.snippet.subject), source) {
            draft.snippet.subject.insert_str(0, "let _ = ");
        }
        Some(draft)
    }

    fn bare(source: &'a Source, plan: &Plan, input: &Input, place: Place) -> Self {
        let sketch = plan.sketch(input);
        let mut snippet = sketch.snippet(input).tidied();
        let own_imports = snippet.setup.extract_if(.., |it| it.code.starts_with("use ")).map(|it| it.code);
        let lacking = own_imports.filter(|import| imports::is_lacking(import, &place.scope, source));
        let imports = lacking.chain(sketch.imports.iter().cloned()).collect();
        Self {
            source,
            style: Style::of(&snippet, &place.scope, source),
            place,
            kills: Vec::new(),
            facts: Vec::new(),
            asserted: Vec::new(),
            unfit: Vec::new(),
            snippet,
            searched: None,
            mutated_code: String::new(),
            mutant_line: 0,
            imports,
            needless_imports: BTreeSet::new(),
            extension: None,
            name: Name::default(),
            allowed: BTreeSet::new(),
            rewrites: 0,
        }
    }

    fn expect_any_panic(&mut self) {
        let Some(Fact { check: Check::Panics(words), .. }) = self.facts.first() else { return };
        let expected = if words.is_empty() { String::new() } else { format!("(expected = {words:?})") };
        self.place.attributes.push(format!("#[should_panic{expected}]"));
        self.extension = None;
    }

    /// The test that it is a copy of may run at the same time, and must not meet it in a temporary file.
    fn avoid_shared_files(&mut self) {
        let own = format!("\"{}-", self.name.whole().replace('_', "-"));
        for statement in self.snippet.setup.iter_mut().filter(|it| it.code.contains("temp_dir(")) {
            statement.code = statement.code.replacen('"', &own, 1);
        }
    }

    /// As few as kill all its mutants, and among equals those that read best.
    fn choose_facts(&mut self) {
        let fit = Vec::from_iter(
            (0..self.facts.len()).filter(|at| self.facts[*at].is_readable() && !self.unfit.contains(at)),
        );
        self.kills.retain(|kill| kill.facts.iter().any(|at| fit.contains(at)));
        if let Some(success) = self.telling_success(&fit) {
            self.asserted = vec![success];
            return;
        }
        let (mut open, mut asserted) = (Vec::from_iter(&self.kills), Vec::new());
        // What a value prints is pinned only where nothing else shows the mutant.
        let is_value = |at: &usize| !self.facts[*at].is_text() && !self.facts[*at].is_presence();
        for fit in [Vec::from_iter(fit.iter().copied().filter(is_value)), fit.clone()] {
            loop {
                let kills = |at: usize| open.iter().filter(|kill| kill.facts.contains(&at)).count();
                let useful = fit.iter().copied().filter(|&at| kills(at) > 0);
                let Some(best) = useful.max_by_key(|&at| (kills(at), self.relevance(at), Reverse(at))) else {
                    break;
                };
                open.retain(|kill| !kill.facts.contains(&best));
                asserted.push(best);
            }
        }
        // The body of a response, or what a program prints, means little without its status.
        let is_status = |at: &usize| self.facts[*at].is_status();
        if self.extension.is_none() && !asserted.is_empty() && !asserted.iter().any(is_status) {
            asserted.extend(fit.into_iter().find(is_status));
        }
        // To unwrap a value is to assert that it is there.
        if asserted.iter().any(|&at| self.facts[at].path.starts_with(".unwrap")) {
            asserted.retain(|&at| ![".is_ok()", ".is_some()"].contains(&&*self.facts[at].path));
        }
        asserted.sort_unstable();
        asserted.dedup();
        self.asserted = asserted;
    }

    /// Where every mutant refuses the input, the point is that the original does not.
    fn telling_success(&self, fit: &[usize]) -> Option<usize> {
        let is_short_value = |it: &Fact| it.is_whole() && it.value.len() < LONGEST_SHORT_VALUE;
        if self.kills.is_empty() || fit.iter().any(|&at| is_short_value(&self.facts[at])) {
            return None;
        }
        // What fails may then be a step, and the subject has more to say than that it is there.
        if self.kills[0].may_be_in_steps && !self.snippet.setup.is_empty() {
            return None;
        }
        let kills_all = |at: &usize| self.kills.iter().all(|kill| kill.facts.contains(at));
        let at_path =
            |path: &str| fit.iter().copied().filter(kills_all).find(|&at| self.facts[at].path == path);
        let success = at_path(".is_ok()").filter(|&at| self.facts[at].check == Check::Is(true))?;
        // What the value prints also tells what it was taken for, and that there is none says all.
        let none = at_path(".unwrap().is_some()").filter(|&at| self.facts[at].check == Check::Is(false));
        at_path(".unwrap().to_string()").or(none).or(Some(success))
    }

    /// A whole value that comes first is best. Then comes a field that the mutant's code names, and then
    /// the one that the other tests look at most.
    fn relevance(&self, fact: usize) -> (bool, bool, usize) {
        let field = self.facts[fact].path.rsplit('.').next().filter(|it| it.starts_with(char::is_alphabetic));
        let field = field.filter(|it| !it.ends_with(')'));
        (
            fact == 0 && self.facts[fact].is_whole(),
            field.is_some_and(|it| self.mutated_code.contains(it)),
            field.map_or(0, |it| self.style.uses_of(it)),
        )
    }

    fn assertions(&self) -> Vec<String> {
        let facts = Vec::from_iter(self.asserted.iter().map(|&at| &self.facts[at]));
        assertion::assertions(&self.snippet.subject, &facts, &self.style)
    }

    /// All that is to be added, with these lines for the assertions.
    fn lines_with(&self, assertions: Vec<String>) -> Vec<String> {
        let mut lines = assertions;
        if self.extension.is_none() {
            let setup = self.snippet.setup.iter().map(|it| it.code.clone());
            lines = setup.chain(lines).chain(self.snippet.cleanup.iter().cloned()).collect();
        }
        let (code, has) = (lines.join(" "), self.extension.as_ref().map_or("", |(test, _)| &test.body));
        let own = self.imports.iter().chain(self.asserted.iter().flat_map(|&at| &self.facts[at].imports));
        let needed = BTreeSet::from_iter(
            own.filter(|it| imports::is_needed(it, &code, self.source) && !has.contains(*it)).cloned(),
        );
        let with_imports = String::from_iter(needed.iter().map(String::as_str)) + &code;
        let imports =
            self.source.standard_imports(&self.place.scope, &with_imports).into_iter().chain(needed);
        imports.filter(|it| !self.needless_imports.contains(it)).chain(lines).collect()
    }

    pub fn lines(&self) -> Vec<String> {
        self.lines_with(self.assertions())
    }

    fn blind_lines(&self) -> Vec<String> {
        let subject = self.snippet.subject.trim_start_matches("let _ = ");
        let borrow = if code::is_place(subject) || code::words(subject).len() == 1 && !subject.contains('(') {
            "&"
        } else {
            ""
        };
        let ending = "todo!(\"assert what `_result` is, from the specification\");";
        self.lines_with(vec![format!("let _result = {borrow}{subject};"), ending.into()])
    }

    fn function(&self, name: &str, lines: &[String]) -> String {
        let Place { conditions, runtime, attributes, .. } = &self.place;
        let others = conditions.iter().map(|it| format!("#[cfg({it})]")).chain(attributes.iter().cloned());
        let others = others.chain(self.allowed.iter().map(|lint| format!("#[allow({lint})]")));
        let (first, keyword) = runtime.as_ref().map_or(("#[test]", "fn"), |it| (it, "async fn"));
        let body = String::from_iter(lines.iter().map(|line| format!("    {line}\n")));
        format!("{first}\n{}{keyword} {name}() {{\n{body}}}\n", String::from_iter(others.map(|it| it + "\n")))
    }

    /// A function that runs it. For assertions, that is a copy of the test that takes them.
    pub fn whole_test(&self, name: &str) -> String {
        let Some((test, extension)) = &self.extension else { return self.function(name, &self.lines()) };
        let mut body = Vec::from_iter(test.body.lines().map(String::from));
        let at = (extension.after_line - test.body_line + 1) as usize;
        body.splice(at..at, self.lines());
        let signature = syn::Signature { ident: quote::format_ident!("{name}"), ..test.signature.clone() };
        format!(
            "{}\n{} {}\n",
            test.attributes.join("\n"),
            quote::ToTokens::to_token_stream(&signature),
            body.join("\n")
        )
    }

    /// Writes it otherwise, since this line does not compile. It has no kills left if there is no other way.
    pub fn avoid(&mut self, line: &str) {
        let blamed = self.assertions().iter().rev().position(|it| it == line.trim());
        self.rewrites += 1;
        match blamed.and_then(|from_end| self.asserted.iter().rev().nth(from_end)) {
            _ if self.rewrites > MOST_REWRITES => self.kills.clear(),
            _ if self.extension.is_some() => self.extension = None,
            _ if let Some(searched) = self.searched.take() => self.snippet = searched,
            // The variable may borrow from a temporary value, which lasts through one assertion.
            None if self.assertions()[0] == line.trim() => self.style.has_no_variable = true,
            Some(&fact) => {
                self.unfit.push(fact);
                self.choose_facts();
            }
            None => self.kills.clear(),
        }
    }

    /// Gives whether the variable of this line now has the type that the compiler knew only as `Bag<_>`.
    pub fn annotate(&mut self, line: &str, open_type: &str) -> bool {
        let step = self.snippet.setup.iter_mut().find(|it| it.code == line.trim());
        let Some((step, typed)) = step.zip(layout::with_type(line.trim(), open_type)) else { return false };
        step.code = typed;
        true
    }

    /// Removes the cause of a warning where that is simple, and otherwise allows it.
    pub fn quieten(&mut self, lint: &str, (line, column): (&str, usize)) {
        let (column, line) = (column.saturating_sub(line.len() - line.trim_start().len()), line.trim());
        let is_bare = matches!(self.facts.first(), Some(Fact { check: Check::Panics(_), .. }));
        if lint == "unused_must_use" && is_bare && line == format!("{};", self.snippet.subject) {
            return self.snippet.subject.insert_str(0, "let _ = ");
        }
        let underscored = unused::underscored(&self.snippet, line, column);
        let step = self.snippet.setup.iter_mut().map(|it| &mut it.code).find(|it| *it == line);
        match (lint, step) {
            ("unused_imports" | "unused_extern_crates", _) => _ = self.needless_imports.insert(line.into()),
            // Only a test of its own can take the attribute that allows it.
            ("deprecated", _) if self.extension.is_some() => self.extension = None,
            _ if self.extension.is_some() => {}
            ("unused_mut", Some(step)) => step.replace_range(column..column + "mut ".len(), ""),
            ("unused_must_use", Some(step)) => {
                *step = step.replace(".is_ok();", ";").replace(".is_err();", ";");
                step.insert_str(column, "let _ = ");
            }
            ("unused_variables", Some(step)) if let Some(underscored) = underscored => *step = underscored,
            // It is the same warning again, from another build of the same file.
            ("unused_mut" | "unused_must_use" | "unused_variables", None) => {}
            _ => _ = self.allowed.insert(lint.into()),
        }
    }

    /// With this method called on each result that it ignores. `None` if it ignores none.
    pub fn asserting_steps(&self, method: &str) -> Option<Self> {
        let mut strict = self.clone();
        for step in &mut strict.snippet.setup {
            if let Some(call) = step.code.strip_prefix("let _ = ").and_then(|it| it.strip_suffix(';')) {
                step.code = format!("{}.{method}();", code::operand(call));
            }
        }
        // If it does not compile, the other one is still there.
        strict.rewrites = MOST_REWRITES;
        (strict.snippet != self.snippet).then_some(strict)
    }

    /// It is short enough to be one row of a table.
    pub fn is_row(&self) -> bool {
        let steps = self.snippet.setup.iter().filter(|it| !it.code.starts_with("fn "));
        steps.map(|it| it.code.len()).sum::<usize>() + self.snippet.subject.len() <= LONGEST_ROW
            && !self.snippet.on_one_line().contains(".await")
    }

    /// Short inputs come first, and numbers then ascend.
    pub fn reading_order(&self) -> (usize, String) {
        let code = self.snippet.on_one_line();
        (code.len(), code)
    }

    /// Whether both mean the same in one test as they do alone.
    pub fn can_stand_beside(&self, other: &Self) -> bool {
        self.is_joinable()
            && other.is_joinable()
            && self.place.scope == other.place.scope
            && self.place.runtime == other.place.runtime
            && self.place.conditions == other.place.conditions
            && !self.hides_name_of(other)
            && !other.hides_name_of(self)
    }

    fn is_joinable(&self) -> bool {
        let Snippet { setup, cleanup, .. } = &self.snippet;
        let is_story = setup.iter().any(|it| it.code.contains(".await")) && setup.len() > 1;
        self.extension.is_none()
            && self.place.attributes.is_empty()
            && cleanup.is_empty()
            && setup.len() <= MOST_JOINED_STEPS
            && !is_story
    }

    fn hides_name_of(&self, other: &Self) -> bool {
        let theirs = other.lines();
        let names = code::free_names(&theirs.join(" "));
        let mut imports = self.lines().into_iter().filter(|it| it.starts_with("use "));
        imports.any(|it| !theirs.contains(&it) && names.contains(imported_name(&it)))
            || self.hides_function_of(other)
    }

    /// Whether it defines something under the name of a function that the other calls.
    fn hides_function_of(&self, other: &Self) -> bool {
        let theirs = other.lines();
        let own = self.lines().into_iter().filter(|line| !line.starts_with("fn ") || !theirs.contains(line));
        let mut defined = own.flat_map(|line| syn::parse_str(&line)).flat_map(|it| code::defined_by(&it));
        defined.any(|name| theirs.iter().any(|line| code::calls(line, &name)))
    }
}
