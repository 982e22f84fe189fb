//! What the gate and `compare` found, as the page shows it.

use super::Prose;
use crate::report::review::{Difference, Review};
use mutest_core::mutant::Id;
use serde::Serialize;

#[derive(Serialize)]
pub struct ReviewData<'a> {
    findings: Vec<Finding<'a>>,
    differences: &'a [Difference],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding<'a> {
    kind: &'a str,
    blocks: bool,
    file: &'a str,
    line: u32,
    message: Prose<'a>,
    fix: Prose<'a>,
    fix_code: &'a str,
    mutants: &'a [Id],
}

impl<'a> ReviewData<'a> {
    pub fn of(review: &'a Review) -> Self {
        let findings = review.findings.iter().map(|finding| {
            // The lines of a fix after its first are Rust code.
            let (fix, fix_code) = finding.fix.split_once('\n').unwrap_or((&finding.fix, ""));
            Finding {
                kind: &finding.kind,
                blocks: finding.blocks,
                file: &finding.file,
                line: finding.line,
                message: Prose::of(&finding.message),
                fix: Prose::of(fix),
                fix_code,
                mutants: &finding.mutants,
            }
        });
        Self { findings: findings.collect(), differences: &review.differences }
    }
}
