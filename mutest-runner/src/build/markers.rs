//! Calls of deprecated functions, whose warnings tell what the compiler built and what it found ill typed.

use super::{invoke::Output, switch};
use cargo_metadata::diagnostic::Diagnostic;
use mutest_core::mutant::{Catalog, Digest};
use std::collections::HashSet;

/// The number and condition of the marker that tells how a file was compiled. The wrapper sets the name.
const OVERFLOW_CHECKS: (usize, &str) = (u32::MAX as usize, "not(mutest_overflow_wraps)");

/// An item under each `cfg` condition, whose deprecation warning shows that the condition held.
pub fn for_file(catalog: &Catalog, switch: &str) -> String {
    let file = number_of(catalog);
    let marker = |(index, condition)| {
        format!("\n#[cfg({condition})] const _: () = {switch}::probe::built({file:#x}, {index});")
    };
    let conditions = catalog.conditions.iter().map(String::as_str).enumerate();
    conditions.chain([OVERFLOW_CHECKS]).map(marker).collect::<String>() + &switch::stamp()
}

/// The arguments of the markers that the compiler warned of.
pub struct Markers {
    built: HashSet<(u64, usize)>,
    ill_typed: HashSet<(u64, usize)>,
}

impl Markers {
    pub fn of(output: &Output) -> Self {
        let with_note = |note: &str| {
            let warnings = output.warnings.iter().filter(|warning| warning.message.ends_with(note));
            warnings.filter_map(first_arguments).collect()
        };
        Self { built: with_note("mutest: built"), ill_typed: with_note("mutest: ill typed") }
    }

    pub fn has_file(&self, catalog: &Catalog) -> bool {
        self.built.contains(&(number_of(catalog), 0))
    }

    /// Keeps what was compiled, and marks the mutants that the compiler found ill typed.
    pub fn as_built(&self, mut catalog: Catalog) -> Option<Catalog> {
        let file = number_of(&catalog);
        catalog.retain_built(|condition| self.built.contains(&(file, condition)));
        for switching in catalog.mutants.iter_mut().map(|mutant| &mut mutant.switching) {
            switching.ill_typed = self.ill_typed.contains(&(switching.site, switching.variant.into()));
            switching.overflow_wraps = !self.built.contains(&(file, OVERFLOW_CHECKS.0));
        }
        self.has_file(&catalog).then_some(catalog)
    }
}

/// Its mutants can get no verdict, and do not count as built with overflow checks.
pub fn unbuilt(mut catalog: Catalog) -> Catalog {
    for switching in catalog.mutants.iter_mut().map(|mutant| &mut mutant.switching) {
        switching.withdrawn = true;
        switching.overflow_wraps = true;
    }
    catalog
}

fn number_of(catalog: &Catalog) -> u64 {
    Digest::of([&catalog.file]).bits()
}

/// The two numbers that the deprecated function is called with.
fn first_arguments(warning: &Diagnostic) -> Option<(u64, usize)> {
    let line = warning.spans.first()?.text.last()?;
    let call: String = line.text.chars().skip(line.highlight_end - 1).take(40).collect();
    let mut arguments = call.strip_prefix("(0x")?.split([',', ')']);
    Some((u64::from_str_radix(arguments.next()?, 16).ok()?, arguments.next()?.trim().parse().ok()?))
}
