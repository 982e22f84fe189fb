//! `gate`: prints the findings on a change.

use super::{arguments::GateOptions, open};
use crate::{
    engine::Gated,
    error::{Error, Result},
    export,
    gate::{FindingKind, GateFinding},
    output::{self, BAD, GOOD, NOTE, say},
    pipeline::{unless_interrupted, unless_spoiled},
    report::count,
};

pub fn gate(options: &GateOptions) -> Result<()> {
    let mut engine = open(&options.selection)?;
    options.judging.apply(&mut engine.settings);
    engine.cancellation().catch_signals();
    let Gated { commit, report, findings } = engine.gate(&options.since)?;
    let (out, root) = (engine.out(), &engine.workspace.root);
    report.write(&out)?;
    unless_interrupted(&report, engine.cancellation())?;
    unless_spoiled(&report, true)?;
    output::data(&report.export(&options.formats.or(&engine.settings.format), &out, root)?)?;

    let blocks = |kind| kind != FindingKind::Exemption || !options.allow_exemptions;
    print(&findings, &blocks);
    export::findings::publish(&findings, &blocks, root)?;
    match findings.iter().filter(|it| blocks(it.kind)).count() {
        0 => {
            let judged = count(report.results().count(), "mutant");
            say(GOOD, "Passed", format_args!("the code is no less tested than at {commit}; judged {judged}"));
            Ok(())
        }
        number => Err(Error::Gate(format!(
            "the gate has {} on the change since {commit}",
            count(number, "finding")
        ))),
    }
}

fn print(findings: &[GateFinding], blocks: &dyn Fn(FindingKind) -> bool) {
    for group in findings.chunk_by(|one, next| one.kind == next.kind) {
        let kind = group[0].kind;
        let (style, label) = if blocks(kind) { (BAD, kind.label()) } else { (NOTE, "Allowed") };
        for finding in group {
            let reason = finding.reason.as_ref().map(|reason| format!("\n{reason}")).unwrap_or_default();
            say(style, label, format_args!("{}  {}{reason}", finding.place(), finding.text));
        }
        if blocks(kind) {
            say(NOTE, "To do", format_args!("{} {}", kind.meaning(), kind.advice()));
        }
    }
}
