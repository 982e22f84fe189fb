//! The text of a suggested test, or of the assertions for an existing one.

mod assertion;
mod name;
mod rustfmt;
mod words;

pub use rustfmt::Formatter;

use super::{choose::Witness, write::Proven};
use crate::{
    report::SuggestedTest,
    search::{
        Change, Check, Difference, Extension, Fact, Input, Kill, Outcome, Place, Plan, Snippet, Source,
        Statement, code,
        source::{Function, Scope, parent},
    },
};
use mutest_core::mutant::Mutant;
use name::Name;
use std::collections::{BTreeSet, HashSet};

/// Each costs a build.
const MOST_REWRITES: u32 = 3;
const MOST_JOINED: usize = 12;
const MOST_JOINED_STEPS: usize = 2;
const LONGEST_JOINED: usize = 96;
const LONGEST_FILE_NAME: usize = 32;

pub struct Draft<'a> {
    source: &'a Source,
    pub place: Place,
    pub kills: Vec<Kill>,
    facts: Vec<Fact>,
    /// The positions of those that it asserts, and of those that did not compile.
    asserted: Vec<usize>,
    unfit: Vec<usize>,
    /// Without its imports.
    snippet: Snippet,
    /// Those that it may need, and those that the compiler found unused.
    imports: BTreeSet<String>,
    needless_imports: BTreeSet<String>,
    /// The test that takes its assertions, which has the set-up already.
    extension: Option<(&'a Function, Extension)>,
    name: Name,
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
        draft.extension = sketch.extended_test(&input).filter(|_| extends).and_then(|it| {
            Some((source.named(&it.test).find(|test| test.scope == sketch.place.scope)?, it.clone()))
        });
        if draft.extension.is_none() {
            draft.snippet = draft.snippet.inlined();
        }
        draft.choose_facts();
        draft.expect_any_panic();
        let killed = Vec::from_iter(
            draft.kills.iter().filter_map(|kill| mutants.iter().copied().find(|it| it.id == kill.id)),
        );
        let first = draft.asserted.first().map(|&at| &draft.facts[at]);
        let (mut changes, code) = (sketch.describe(&input), draft.snippet.on_one_line());
        changes.retain(|change| !matches!(change, Change::Value(_, value) if !code.contains(value)));
        let has_unwrapped_step = draft.snippet.setup.iter().any(|it| it.code.ends_with(".unwrap();"));
        let shows_in_subject =
            !has_unwrapped_step || draft.kills.first().is_none_or(|it| !it.may_be_in_steps);
        draft.name = Name::of(&draft.snippet, &changes, first, &killed, shows_in_subject, source);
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
        Some(draft)
    }

    fn bare(source: &'a Source, plan: &Plan, input: &Input, place: Place) -> Self {
        let sketch = plan.sketch(input);
        let mut snippet = sketch.snippet(input).tidied();
        let own_imports = snippet.setup.extract_if(.., |it| it.code.starts_with("use ")).map(|it| it.code);
        let is_lacking = |import: &String| {
            let name = imported_name(import);
            let namesakes = source.types.iter().filter(|it| it.name == name).count()
                + source.named(name).filter(|it| it.owner.is_none()).count();
            let is_foreign_here =
                source.modules.get(&(place.scope.krate, place.scope.module.clone())).is_some_and(|it| {
                    it.imports.iter().any(|it| it.name == name && it.path.starts_with("std::"))
                });
            namesakes != 1
                || is_foreign_here
                || !source.has_in_scope(place.scope.krate, &place.scope.module, name)
        };
        let imports = own_imports.filter(is_lacking).chain(sketch.imports.iter().cloned()).collect();
        let (kills, facts, asserted, unfit, needless_imports, name, allowed) = Default::default();
        Self {
            source,
            place,
            kills,
            facts,
            asserted,
            unfit,
            snippet,
            imports,
            needless_imports,
            extension: None,
            name,
            allowed,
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
        let name = self.name.whole().replace('_', "-");
        let own = match self.kills.first().filter(|_| name.len() > LONGEST_FILE_NAME) {
            Some(kill) => format!("\"{:.4}-", kill.id.to_string()),
            None => format!("\"{name}-"),
        };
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
        let mut open = Vec::from_iter(&self.kills);
        self.asserted.clear();
        // Where a mutant refuses the input, the point is that the original does not.
        let success = self.facts.iter().position(|it| it.path == ".is_ok()" && it.check == Check::Is(true));
        let has_whole_value = fit
            .iter()
            .any(|&at| ["", ".unwrap()"].contains(&&*self.facts[at].path) && self.facts[at].value.len() < 40);
        if let Some(at) =
            success.filter(|at| !has_whole_value && open.iter().all(|kill| kill.facts.contains(at)))
        {
            self.asserted.extend((!open.is_empty() && fit.contains(&at)).then_some(at));
            open.retain(|_| self.asserted.is_empty());
        }
        // What a value prints is pinned only where nothing else shows the mutant.
        let is_value = |at: &usize| {
            ![".to_string()", ".is_ok()", ".is_some()"].iter().any(|it| self.facts[*at].path.ends_with(it))
        };
        for fit in [Vec::from_iter(fit.iter().copied().filter(is_value)), fit.clone()] {
            loop {
                let kills = |at: &&usize| open.iter().filter(|kill| kill.facts.contains(at)).count();
                let Some(&best) = fit.iter().rev().filter(|at| kills(at) > 0).max_by_key(kills) else {
                    break;
                };
                open.retain(|kill| !kill.facts.contains(&best));
                self.asserted.push(best);
            }
        }
        self.asserted.sort_unstable();
    }

    fn assertions(&self) -> Vec<String> {
        let facts = Vec::from_iter(self.asserted.iter().map(|&at| &self.facts[at]));
        assertion::assertions(&self.snippet.subject, &facts, &name::of_value(&self.snippet, self.source))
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
            own.filter(|it| self.is_import_needed(it, &code) && !has.contains(*it)).cloned(),
        );
        let imports = self.source.standard_imports(&self.place.scope, &code).into_iter().chain(needed);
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

    /// A trait is used through its methods, and a glob through anything.
    fn is_import_needed(&self, import: &str, code: &str) -> bool {
        let name = imported_name(import);
        let is_used = |name: &str| code::words(code).iter().any(|word| word.name == name);
        let mut functions = self.source.functions.iter();
        let is_foreign_trait = [
            "Write",
            "Read",
            "FromStr",
            "Hash",
            "Hasher",
            "Error",
            "Borrow",
            "Deref",
            "TryFrom",
            "TryInto",
            "FromIterator",
        ]
        .contains(&name)
            && import.contains("std::")
            || name.ends_with("Ext");
        ["*", "_"].contains(&name)
            || is_foreign_trait
            || is_used(name)
            || name == "TimeZone" && is_used("with_ymd_and_hms")
            || functions.any(|it| it.trait_name().as_deref() == Some(name) && is_used(&it.name))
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
            Some(&fact) => {
                self.unfit.push(fact);
                self.choose_facts();
            }
            None => self.kills.clear(),
        }
    }

    /// Removes the cause of a warning where that is simple, and otherwise allows it.
    pub fn quieten(&mut self, lint: &str, (line, column): (&str, usize)) {
        let (column, line) = (column.saturating_sub(line.len() - line.trim_start().len()), line.trim());
        if lint == "unused_must_use" && line == format!("{};", self.snippet.subject) {
            return self.snippet.subject.insert_str(0, "let _ = ");
        }
        let step = self.snippet.setup.iter_mut().map(|it| &mut it.code).find(|it| *it == line);
        match (lint, step) {
            ("unused_imports", _) => _ = self.needless_imports.insert(line.into()),
            _ if self.extension.is_some() => {}
            ("unused_mut", Some(step)) => step.replace_range(column..column + "mut ".len(), ""),
            ("unused_must_use", Some(step)) => step.insert_str(column, "let _ = "),
            ("unused_variables", Some(step)) => step.insert(column, '_'),
            // It is the same warning again, from another build of the same file.
            ("unused_mut" | "unused_must_use" | "unused_variables", None) => {}
            _ => _ = self.allowed.insert(lint.into()),
        }
    }

    /// Short checks of the same thing belong in one test.
    fn can_join(&self, other: &Self) -> bool {
        let is_plain = |it: &Self| {
            let Snippet { setup, subject, cleanup } = &it.snippet;
            let only_defines =
                |step: &Statement| step.code.starts_with("let ") || step.code.starts_with("fn ");
            it.extension.is_none()
                && it.place.attributes.is_empty()
                && cleanup.is_empty()
                && setup.len() <= MOST_JOINED_STEPS
                && setup.iter().all(|step| only_defines(step) && !step.code.contains(".await"))
                && subject.len() <= LONGEST_JOINED
        };
        let imports = |it: &Self| Vec::from_iter(it.lines().into_iter().filter(|it| it.starts_with("use ")));
        let shadows = |one: &Self, other: &Self| {
            let (theirs, code) = (imports(other), other.lines().join(" "));
            imports(one)
                .iter()
                .any(|it| !theirs.contains(it) && code::free_names(&code).contains(imported_name(it)))
                || one.hides_function_of(other)
        };
        is_plain(self)
            && is_plain(other)
            && !shadows(self, other)
            && !shadows(other, self)
            && self.name.goes_with(&other.name)
            && self.place.scope == other.place.scope
            && self.place.runtime == other.place.runtime
            && self.place.conditions == other.place.conditions
    }

    /// Whether it defines something under the name of a function that the other calls.
    fn hides_function_of(&self, other: &Self) -> bool {
        let theirs = other.lines();
        let own = self.lines().into_iter().filter(|line| !line.starts_with("fn ") || !theirs.contains(line));
        let mut defined = own.flat_map(|line| syn::parse_str(&line)).flat_map(|it| code::defined_by(&it));
        defined.any(|name| theirs.iter().any(|line| line.contains(&format!("{name}("))))
    }

    /// The imports that can stand at the top of the module, each with the form that it takes there.
    fn module_imports(&self, lines: &[String], all: &BTreeSet<(&Scope, String)>) -> Vec<(String, String)> {
        let Place { scope, new_module, conditions, .. } = &self.place;
        let is_bare = lines.iter().any(|it| it.starts_with("extern crate"));
        let is_free = |import: &&String| {
            let name = imported_name(import);
            let has_rival =
                all.iter().any(|(other, it)| *other == scope && imported_name(it) == name && it != *import);
            let is_named = |it: &Function| {
                code::words(&it.body).iter().any(|word| word.name == name && word.qualifier.is_none())
            };
            let is_taken = self.source.has_in_scope(scope.krate, &scope.module, name)
                || self.source.functions.iter().any(|it| it.scope == *scope && is_named(it));
            name != "*" && !has_rival && !is_taken
        };
        let from_parent = format!("use crate::{}", parent(&scope.module).unwrap_or_default());
        let at_top = |import: &String| match import.strip_prefix(&from_parent) {
            Some(name) if new_module.is_some() && !name.contains("::") => {
                (import.clone(), "use super::*;".into())
            }
            Some(name) if !name.contains("::") && !scope.module.is_empty() => {
                (import.clone(), format!("use super::{name}"))
            }
            _ => (import.clone(), import.clone()),
        };
        let has_top = new_module.is_some() || self.end_of_imports().is_some();
        let imports =
            lines.iter().filter(|it| it.starts_with("use ") && has_top && conditions.is_empty() && !is_bare);
        imports.filter(is_free).map(at_top).collect()
    }

    fn end_of_imports(&self) -> Option<u32> {
        self.source.modules.get(&(self.place.scope.krate, self.place.scope.module.clone()))?.end_of_imports
    }
}

fn imported_name(import: &str) -> &str {
    import.trim_end_matches(';').rsplit([':', ' ']).next().unwrap_or_default()
}

/// Names and formats them.
pub fn finish(drafts: Vec<Draft>, source: &Source, formatter: &Formatter) -> Vec<Proven> {
    let mut groups = Vec::<Vec<Draft>>::new();
    for draft in drafts {
        match groups
            .iter_mut()
            .find(|group| group.len() < MOST_JOINED && group.iter().all(|it| it.can_join(&draft)))
        {
            Some(group) => group.push(draft),
            None => groups.push(vec![draft]),
        }
    }
    let imports = groups.iter().flatten().flat_map(|draft| {
        draft.lines().into_iter().filter(|it| it.starts_with("use ")).map(|it| (&draft.place.scope, it))
    });
    let (imports, mut taken) = (BTreeSet::from_iter(imports), HashSet::new());
    groups.iter().map(|group| proven(group, source, formatter, &imports, &mut taken)).collect()
}

fn proven(
    group: &[Draft],
    source: &Source,
    formatter: &Formatter,
    all_imports: &BTreeSet<(&Scope, String)>,
    taken: &mut HashSet<(bool, String)>,
) -> Proven {
    let (first @ Draft { place, extension, .. }, edition) =
        (&group[0], source.crates[group[0].place.scope.krate].edition);
    let mut neighbours =
        source.functions.iter().filter(|it| it.is_test && it.scope.krate == place.scope.krate).peekable();
    let has_prefix = neighbours.peek().is_some() && neighbours.all(|it| it.name.starts_with("test_"));
    let mut free_name = |blind: bool| {
        let names = Name::of_all(group.iter().map(|it| &it.name))
            .candidates(blind)
            .map(|it| if has_prefix { format!("test_{it}") } else { it });
        let is_free = |name: &String| {
            let path = format!("{} {}{name}", place.scope.krate, place.scope.module);
            !source.named(name).any(|it| !it.is_test || it.scope == place.scope)
                && taken.insert((blind, path))
        };
        extension
            .as_ref()
            .map(|(test, _)| test.name.clone())
            .or_else(|| names.into_iter().find(is_free))
            .unwrap_or_default()
    };
    let (name, blind_name) = (free_name(false), free_name(true));
    let joined = |lines: &dyn Fn(&Draft) -> Vec<String>| {
        let (mut shared, mut rest) = (Vec::new(), Vec::new());
        let is_shared = |line: &String| ["extern ", "use ", "fn "].iter().any(|it| line.starts_with(it));
        let blocks = Vec::from_iter(
            group.iter().map(|draft| lines(draft).into_iter().partition::<Vec<_>, _>(is_shared)),
        );
        let has_paragraphs = blocks.iter().any(|(_, own)| own.len() > 1);
        for (items, own) in blocks {
            shared.extend(items);
            rest.extend((has_paragraphs && !rest.is_empty()).then(String::new));
            rest.extend(own);
        }
        shared.sort_by_cached_key(|line| (line.starts_with("fn "), line.clone()));
        shared.dedup();
        [shared, rest].concat()
    };
    let (lines, mut blind_lines) = (joined(&|it| it.lines()), joined(&|it| it.blind_lines()));
    let endings = blind_lines.iter().filter(|it| it.starts_with("todo!")).count();
    blind_lines.extract_if(.., |it| it.starts_with("todo!")).take(endings - 1).for_each(drop);
    let format = |name: &str, lines: &[String]| match extension {
        Some(_) => formatter.statements(lines, &place.scope, edition),
        None => {
            let function = first.function(name, lines);
            let tells_result = |line: &&str| {
                line.starts_with("#[should_panic") && lines.iter().any(|it| it.starts_with("todo!"))
            };
            let function =
                String::from_iter(function.split_inclusive('\n').filter(|line| !tells_result(line)));
            formatter.function(&function, &place.scope, edition)
        }
    };
    let ((code, margin), (blind_code, _)) = (format(&name, &lines), format(&blind_name, &blind_lines));
    let test = SuggestedTest {
        name,
        file: place.scope.file.clone(),
        line: extension.as_ref().map_or(place.after_line, |(_, it)| it.after_line),
        extends: extension.is_some(),
        input: Vec::from_iter(group.iter().map(|it| it.snippet.on_one_line())).join("; "),
        code,
        blind_code,
        kills: group.iter().flat_map(|it| &it.kills).map(|it| it.id).collect(),
    };
    let (imports, end_of_imports) = (first.module_imports(&lines, all_imports), first.end_of_imports());
    Proven { test, blind_name, margin, new_module: place.new_module.clone(), imports, end_of_imports }
}
