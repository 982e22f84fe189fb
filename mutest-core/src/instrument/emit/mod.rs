//! Sites in, the catalog and instrumented code out.

pub mod body;
pub mod call;
mod render;
mod template;

pub use render::{Body, Piece, Rendered, bodies, on_one_line};
pub(crate) use template::template;
pub use template::{Template, plain};

use super::{
    Options,
    analysis::{Analysis, syntax::is_name_character},
    copies::{self, Doubts},
    site::{Doubt, Edit, Rewrite},
    withheld::Withheld,
};
use crate::mutant::{Catalog, Digest, Means, Mutant, Switching, Unmutated, WithheldMutant};
use crate::switch::site_key;
use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};
use template::Part;

/// What holds for a stretch of code and for all that is in it.
#[derive(Clone, Default)]
pub struct Context {
    pub withheld: Vec<Withheld>,
    pub skipped: Option<String>,
    pub conditions: Vec<String>,
    pub in_macro_call: bool,
}

#[derive(Default)]
pub struct Output {
    pub catalog: Catalog,
    pub rewrites: Vec<render::Placed>,
    pub doubts: Doubts,
    /// By site, at how many places its code must stand, if that is more than one.
    pub needed_places: HashMap<u64, usize>,
    edits: HashSet<(Range<usize>, String)>,
    counts: HashMap<Digest, usize>,
}

impl Output {
    /// How many there were of this thing before.
    pub fn number(&mut self, thing: &[&str]) -> usize {
        *self.counts.entry(Digest::of(thing)).and_modify(|count| *count += 1).or_insert(0)
    }

    /// The key of a new site. `tag` is its low byte.
    pub fn key(&mut self, at: &Analysis, tag: u8) -> u64 {
        self.key_in([at.options.file, &at.function.name], tag)
    }

    /// `function` has the names of a file and of a function in it.
    pub fn key_in(&mut self, function: [&str; 2], tag: u8) -> u64 {
        let number = self.number(&["site", function[1]]) + 1;
        site_key(
            Digest::of(function).bits(),
            Digest::of(function.into_iter().chain([&*number.to_string()])).bits(),
            tag,
        )
    }

    /// Shows code as not mutated, if it has anything that would otherwise be.
    pub fn leave(&mut self, at: &Analysis, bytes: Range<usize>, reason: &str) {
        let is_mutable = |word: &str| {
            word.starts_with(|first: char| first.is_ascii_digit() || "+-*/%\"<>&|^".contains(first))
                || matches!(word, "if" | "match" | "fn" | "true" | "false")
        };
        if at.source.words(&bytes).any(is_mutable) {
            let location = at.source.lines.location(bytes);
            self.catalog.unmutated.push(Unmutated { location, reason: reason.into() });
        }
    }

    /// Takes an edit for the same as one that was made already.
    pub fn forestall(&mut self, bytes: Range<usize>, replacement: &str) {
        self.edits.insert((bytes, replacement.into()));
    }

    pub fn add(&mut self, at: &Analysis, context: &Context, site: u64, edit: Edit) {
        let removal = edit.doubt.is_none().then(|| copies::doubt_about_removal(at, &edit)).flatten();
        let only_changes_value = edit.only_changes_value && !matches!(removal, Some(Doubt::Switch));
        let doubt = edit.doubt.clone().or(removal).or_else(|| copies::doubt_in_const_fn(at, &edit));
        let Edit { variant, bytes, mut replacement, .. } = edit;
        let (text, file, function) = (at.source.text, at.options.file, &*at.function.name);

        let next = replacement.chars().chain(text[bytes.end..].chars()).next();
        if text[..bytes.start].ends_with(is_name_character) && next.is_some_and(is_name_character) {
            replacement.insert(0, ' ');
        }
        let reasons = [&context.withheld[..], &edit.withheld].concat();
        let withheld = Withheld::first(&reasons, at.options);
        // Numbered apart, so that switching a rule off changes the id of no other mutant.
        let series = reasons.iter().find(|reason| !reason.keeps_its_number()).map(|reason| reason.reason());
        let change = (bytes.clone(), replacement.clone());
        let counts = withheld.is_none() || series.is_none();
        if self.edits.contains(&change) || !(counts || at.options.list_withheld) {
            return;
        }
        if counts {
            self.edits.insert(change);
        }
        let tokens = Digest::of([at.source.digest(&edit.subject).to_string(), edit.label]);
        let name = tokens.to_string();
        let place = if context.in_macro_call { "macro" } else { "" };
        let series = [place, edit.series, series.unwrap_or_default()].concat();
        let occurrence = self.number(&[function, &name, &series]);
        let id =
            Digest::of_mutant(file, function, tokens, occurrence, Some(&*series).filter(|it| !it.is_empty()));
        if at.options.copies && matches!(doubt, Some(Doubt::Hopeless)) {
            return;
        }
        if at.function.can_be_checked && reasons.iter().all(|reason| reason.allows_copy(at.options)) {
            self.doubts.add(id, bytes.clone(), doubt, withheld.is_some());
        }
        let condition = format!("all({})", context.conditions.join(", "));
        let condition = intern(&mut self.catalog.conditions, &condition);
        let mutant = Mutant {
            id,
            file: file.into(),
            function: function.into(),
            operator: edit.family,
            location: at.source.lines.location(bytes),
            replacement,
            description: edit.description,
            tokens,
            skipped: context.skipped.clone(),
            switching: Switching {
                site,
                variant,
                means: Means::Switch,
                observed_at: edit.observed_at.unwrap_or((site, variant)),
                only_changes_value,
                probed: edit.probed,
                ill_typed: false,
                overflow_wraps: false,
                withdrawn: is_withdrawn(at, site),
                unsafe_code: at.function.has_unsafe,
                function: Default::default(),
                condition,
                watch: edit.watch,
            },
        };
        match withheld {
            None => self.catalog.mutants.push(mutant),
            Some(_) if !at.options.list_withheld => {}
            Some(why) => {
                let rule = if let Withheld::Noise(rule) = why { Some(rule) } else { None };
                self.catalog.withheld.push(WithheldMutant { mutant, reason: why.reason().into(), rule });
            }
        }
    }

    pub fn rewrite(&mut self, at: &Analysis, context: &Context, site: u64, new: Rewrite) {
        if context.skipped.is_none() && !is_withdrawn(at, site) {
            self.place(at.options, &at.function.name, site, new);
        }
    }

    pub fn place(&mut self, options: &Options, function: &str, site: u64, (bytes, template): Rewrite) {
        let mut parts = Vec::new();
        for part in template.0 {
            let code = match part {
                Part::Code(code) => code,
                Part::Switch => options.switch.into(),
                Part::Key => format!("{site:#x}"),
                Part::Instrumented(_) | Part::Plain(_) => {
                    parts.push(part);
                    continue;
                }
            };
            match parts.last_mut() {
                Some(Part::Code(before)) => *before += &code,
                _ if code.is_empty() => {}
                _ => parts.push(Part::Code(code)),
            }
        }
        self.rewrites.push(render::Placed { site, function: function.into(), bytes, parts });
    }
}

/// A site has no code where the site around it repeats that part as it was written.
pub fn withhold_unplaced(
    catalog: &mut Catalog,
    bodies: &[Body],
    needed: &HashMap<u64, usize>,
    options: &Options,
) {
    let mut places = HashMap::<_, usize>::new();
    bodies.iter().flat_map(Body::sites).for_each(|site| *places.entry(site).or_default() += 1);
    let is_placed = |site| places.get(&site).is_some_and(|count| count >= needed.get(&site).unwrap_or(&1));
    let is_unplaced =
        |it: &mut Mutant| it.skipped.is_none() && !it.switching.withdrawn && !is_placed(it.switching.site);
    for mutant in catalog.mutants.extract_if(.., is_unplaced) {
        if options.list_withheld {
            let reason = "another mutant's code needs it as it is written".into();
            catalog.withheld.push(WithheldMutant { mutant, reason, rule: None });
        }
    }
}

fn is_withdrawn(at: &Analysis, site: u64) -> bool {
    [site, at.function.site].iter().any(|site| at.options.withdrawn.contains(site))
}

/// The index of `item`, which is added if it is new.
pub fn intern<T: Clone + PartialEq>(items: &mut Vec<T>, item: &T) -> usize {
    items.iter().rposition(|known| known == item).unwrap_or_else(|| {
        items.push(item.clone());
        items.len() - 1
    })
}
