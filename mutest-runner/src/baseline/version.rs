//! Two versions of the code, and how each function and constant of one stands to the other.

use super::regrouping::{self, occurrences};
use crate::policy::{
    bare_name,
    identity::{
        file::{File, Files, ItemKind},
        spelling::{BLANK, edit, joined, names, numbered, shape, spell, stable_length},
        words::{Kind, Word},
    },
    owner_and_name,
};
use mutest_core::mutant::{Digest, Location};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque},
    ops::Range,
};

/// The ways to pass a failure on.
const TRYING: [&str; 3] = ["?", "try", "r#try"];

/// Methods that only lend their receiver.
const LENDING: [&str; 4] = ["as_ref", "as_slice", "as_str", "deref"];

/// A file's path and a function's name.
pub type Place<'a> = (&'a str, &'a str);

pub struct Version<'a> {
    pub files: Files<'a>,
    pub functions: BTreeMap<Place<'a>, Body<'a>>,
    /// What stands for a name: a constant's value, or a blank where only one version declares it.
    stand_ins: HashMap<&'a str, String>,
}

#[derive(Default)]
pub struct Body<'a> {
    pub range: Range<usize>,
    pub variables: Vec<&'a str>,
    pub shape: Digest,
    /// The same function in the other version.
    pub counterpart: Option<Place<'a>>,
    /// Those of its variables that the counterpart has too, and that were thus not renamed.
    kept_variables: Vec<&'a str>,
    /// The [`substance`] of the earlier counterpart, unless a variable is used more often, or more failures are passed on.
    earlier_substance: Vec<&'a str>,
    pub is_unchanged: bool,
    pub regrouping: Option<Regrouping<'a>>,
    /// It holds logic that came from nowhere in the other version.
    pub has_new_logic: bool,
}

/// How far a function's code may have gone.
#[derive(Clone, Copy)]
pub enum Regrouping<'a> {
    /// It only moved, was renamed, or has other variables. This is its earlier place.
    Within(Place<'a>),
    /// It had code extracted or inlined, or is in this version alone.
    AmongFunctions,
}

/// What a mutant of a changed function can be recognised by, surest first.
#[derive(Clone, Copy)]
pub struct Looks {
    pub in_function: Digest,
    pub in_expression: Digest,
    /// In regrouped code other variables may stand for the same values. The second is the edit alone.
    pub regrouped: Option<[Digest; 2]>,
    /// The counterpart has the expression around it too, if perhaps in other brackets.
    pub is_in_old_expression: bool,
    pub has_new_logic: bool,
}

impl<'a> Version<'a> {
    pub fn both(before: Files<'a>, after: Files<'a>) -> [Self; 2] {
        let [old, new] =
            [&before, &after].map(|files| files.values().flat_map(File::declared).collect::<HashSet<_>>());
        let [mut before, mut after] =
            [before, after].map(|files| Self::new(files, old.symmetric_difference(&new)));
        match_functions(&mut before, &mut after);
        regrouping::trace(&mut before, &mut after);
        [before, after]
    }

    fn new<'n>(files: Files<'a>, renamed: impl Iterator<Item = &'n &'a str>) -> Self
    where
        'a: 'n,
    {
        let stand_ins = renamed.map(|&name| (name, BLANK.into())).collect();
        let mut version = Self { files, functions: BTreeMap::new(), stand_ins };
        let mut values: HashMap<_, BTreeSet<_>> = HashMap::new();
        version.constants().for_each(|((_, name), value)| _ = values.entry(name).or_default().insert(value));
        version
            .stand_ins
            .extend(values.into_iter().map(|(name, values)| (name, Vec::from_iter(values).join(" "))));
        for (&path, file) in &version.files {
            for function in file.functions {
                let range = file.range(function.location);
                let words = &file.words[range.clone()];
                let variables = names(words, &[Kind::Variable]);
                let naming = |word: &Word| numbered(&variables, word).or_else(|| version.stand_in(word));
                let shape = shape(words, &naming);
                version
                    .functions
                    .insert((path, &function.name), Body { range, variables, shape, ..Body::default() });
            }
        }
        version
    }

    pub fn stand_in(&self, word: &Word) -> Option<String> {
        let is_own = word.kind == Kind::Variable && word.text.starts_with(char::is_lowercase);
        self.stand_ins.get(word.text).filter(|_| !is_own).cloned()
    }

    pub fn words(&self, place: Place<'a>) -> &[Word<'a>] {
        &self.files[place.0].words[self.functions[&place].range.clone()]
    }

    /// Each constant with its value, which is the literal itself if it is only that.
    fn constants(&self) -> impl Iterator<Item = (Place<'a>, String)> {
        self.files.iter().flat_map(move |(&path, file)| {
            let constants =
                file.items.iter().filter(|it| it.kind == ItemKind::Constant && !it.content.is_empty());
            constants.map(move |item| {
                let words = file.words[item.content.clone()].iter().filter(|word| word.is_stable());
                ((path, item.name), words.map(|word| spell(word, &|word| self.stand_in(word))).collect())
            })
        })
    }

    /// `None` in a function that is unchanged, where ids tell mutants apart.
    pub fn looks(&self, place: Place<'a>, location: Location, replacement: &str) -> Option<Looks> {
        let (file, body) =
            (self.files.get(place.0)?, self.functions.get(&place).filter(|it| !it.is_unchanged)?);
        let range = Some(file.range(location)).filter(|range| body.range.contains(&range.start))?;
        let (original, expression) = (&file.words[range.clone()], file.expression(&range));
        let within = |around: Range<usize>, naming: &dyn Fn(&Word) -> Option<String>, shape: Digest| {
            let offset = stable_length(&file.words[around.start..range.start]);
            joined([shape, edit(original, replacement, naming)], offset)
        };
        let blank = |word: &Word| {
            numbered(&body.variables, word).map(|_| BLANK.into()).or_else(|| self.stand_in(word))
        };
        let kept = |word: &Word| blank(word).filter(|_| !body.kept_variables.contains(&word.text));
        let in_expression =
            |naming| within(expression.clone(), naming, shape(&file.words[expression.clone()], naming));
        let by_number = |word: &Word| numbered(&body.variables, word).or_else(|| self.stand_in(word));
        let around = substance(&file.words[expression.clone()]);
        Some(Looks {
            is_in_old_expression: !around.is_empty()
                && body.earlier_substance.windows(around.len()).any(|words| words == around),
            in_function: within(body.range.clone(), &by_number, body.shape),
            in_expression: in_expression(&kept),
            regrouped: body.regrouping.map(|regrouping| {
                let edit = edit(original, replacement, &blank);
                let edit = match regrouping {
                    Regrouping::Within((file, name)) => joined([edit, Digest::of([file, name])], 0),
                    Regrouping::AmongFunctions => edit,
                };
                [in_expression(&blank), edit]
            }),
            has_new_logic: body.has_new_logic,
        })
    }
}

fn match_functions<'a>(before: &mut Version<'a>, after: &mut Version<'a>) {
    let keys: [fn(Place, &Body) -> Digest; 5] = [
        |(file, name), _| Digest::of([file, name]),
        |(_, name), body| joined([Digest::of([bare_name(name)]), body.shape], 0),
        |_, body| body.shape,
        |(_, name), _| Digest::of([owner_and_name(name)]),
        |(_, name), _| Digest::of([bare_name(name)]),
    ];
    for key in keys {
        let mut waiting: HashMap<_, VecDeque<_>> = HashMap::new();
        for (&place, body) in before.functions.iter().filter(|(_, body)| body.counterpart.is_none()) {
            waiting.entry(key(place, body)).or_default().push_back(place);
        }
        for (&place, new) in after.functions.iter_mut().filter(|(_, body)| body.counterpart.is_none()) {
            let Some(earlier) = waiting.get_mut(&key(place, new)).and_then(VecDeque::pop_front) else {
                continue;
            };
            let Some(old) = before.functions.get_mut(&earlier) else { continue };
            (old.counterpart, new.counterpart) = (Some(place), Some(earlier));
            new.kept_variables =
                new.variables.iter().copied().filter(|it| old.variables.contains(it)).collect();
            old.kept_variables.clone_from(&new.kept_variables);
            let old_words = &before.files[earlier.0].words[old.range.clone()];
            let new_words = &after.files[place.0].words[new.range.clone()];
            let is_used_more = |name: &&str| occurrences(new_words, name) > occurrences(old_words, name);
            let tries = |words| TRYING.map(|text| occurrences(words, text)).iter().sum::<usize>();
            if !new.variables.iter().any(is_used_more) && tries(new_words) <= tries(old_words) {
                new.earlier_substance = substance(old_words);
            }
            let [old_words, new_words] = [old_words, new_words].map(|all| all.iter().map(|word| word.text));
            new.is_unchanged = earlier == place && same_code(old_words, new_words);
            old.is_unchanged = new.is_unchanged;
        }
    }
}

/// Without the words that only arrange the others, borrow a value, or pass a failure on.
fn substance<'a>(words: &[Word<'a>]) -> Vec<&'a str> {
    let is_form = |word: &&Word| match word.kind {
        _ if TRYING.contains(&word.text) => true,
        Kind::Method => LENDING.contains(&word.text),
        Kind::Mark => word.nesting() != 0 || matches!(word.text, "," | ";" | "!" | "." | "&"),
        _ => false,
    };
    words.iter().filter(|word| !is_form(word)).map(|word| word.text).collect()
}

/// Whatever their trailing commas and line ends.
pub fn same_code<'w>(one: impl Iterator<Item = &'w str>, other: impl Iterator<Item = &'w str>) -> bool {
    one.filter(|text| *text != ",")
        .flat_map(str::lines)
        .eq(other.filter(|text| *text != ",").flat_map(str::lines))
}
