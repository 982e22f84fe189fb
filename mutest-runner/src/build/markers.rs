//! Calls of deprecated functions, whose warnings tell what the compiler built and what it found ill typed.

use super::{invoke::Output, switch};
use cargo_metadata::diagnostic::Diagnostic;
use mutest_core::mutant::{Catalog, Digest};
use std::collections::HashSet;

/// The number and condition of the marker that tells how a file was compiled. The wrapper sets the name.
const OVERFLOW_CHECKS: (usize, &str) = (u32::MAX as usize, "not(mutest_overflow_wraps)");

/// An item under each `cfg` condition, whose deprecation warning shows that the condition held.
pub fn for_file(catalog: &Catalog, switch: &str) -> String {
    let file = Digest::of([&catalog.file]).bits();
    let marker = |(index, condition)| {
        format!("\n#[cfg({condition})] const _: () = {switch}::probe::built({file:#x}, {index});")
    };
    let conditions = catalog.conditions.iter().map(String::as_str).enumerate();
    conditions.chain([OVERFLOW_CHECKS]).map(marker).collect::<String>() + &switch::stamp()
}

/// Keeps what was compiled, and marks the mutants that the compiler found ill typed.
pub fn built_catalogs(catalogs: impl Iterator<Item = Catalog>, output: &Output) -> Vec<Catalog> {
    let [built, ill_typed] = ["mutest: built", "mutest: ill typed"].map(|note| {
        let warnings = output.warnings.iter().filter(|warning| warning.message.ends_with(note));
        warnings.filter_map(first_arguments).collect::<HashSet<_>>()
    });
    let keep_built = |mut catalog: Catalog| {
        let file = Digest::of([&catalog.file]).bits();
        catalog.retain_built(|condition| built.contains(&(file, condition)));
        for switching in catalog.mutants.iter_mut().map(|mutant| &mut mutant.switching) {
            switching.ill_typed = ill_typed.contains(&(switching.site, switching.variant.into()));
            switching.overflow_wraps = !built.contains(&(file, OVERFLOW_CHECKS.0));
        }
        built.contains(&(file, 0)).then_some(catalog)
    };
    catalogs.filter_map(keep_built).collect()
}

/// The two numbers that the deprecated function is called with.
fn first_arguments(warning: &Diagnostic) -> Option<(u64, usize)> {
    let line = warning.spans.first()?.text.last()?;
    let call: String = line.text.chars().skip(line.highlight_end - 1).take(40).collect();
    let mut arguments = call.strip_prefix("(0x")?.split([',', ')']);
    Some((u64::from_str_radix(arguments.next()?, 16).ok()?, arguments.next()?.trim().parse().ok()?))
}
