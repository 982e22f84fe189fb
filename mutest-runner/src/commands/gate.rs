//! `gate`: prints the findings on a change.

use super::{
    arguments::{GateOptions, Strictness},
    open_for_change,
};
use crate::{
    engine::{Check, GateRequest, Gated},
    error::{Error, Result},
    export,
    gate::{FindingKind, GateFinding, Policy},
    output::{self, BAD, GOOD, NOTE, say},
    pipeline::unless_spoiled,
    report::{count, terminal},
};
use serde_json::json;

/// What a reviewer is shown of the findings. `--json` and the report have them all.
const SCREEN_LINES: usize = 40;
const MOST_ADVICE: usize = 3;

impl Strictness {
    pub fn policy(&self) -> Policy {
        Policy { allows_exemptions: self.allow_exemptions, is_strict: self.strict }
    }
}

pub fn gate(options: &GateOptions) -> Result<()> {
    let mut engine = open_for_change(&options.selection)?;
    options.judging.apply(&mut engine.settings);
    engine.cancellation().catch_signals();
    let policy = options.strictness.policy();
    let gated = engine.gate(&GateRequest { revision: &options.since, policy })?;
    let Gated { commit, report, findings } = &gated;
    let (out, root) = (engine.write_check_report(Check::Gate, report)?, &engine.workspace.root);
    unless_spoiled(report, true)?;
    let exported = report.export(&options.formats.or(&engine.settings.format), &out, root)?;

    let blocking = findings.iter().filter(|it| policy.blocks(it.kind)).count();
    if options.json {
        output::data(&json(&gated, policy))?;
    } else {
        for (finding, text) in screenful(findings, policy) {
            match finding.kind {
                kind if policy.blocks(kind) => say(BAD, kind.label(), text),
                FindingKind::Exemption => say(NOTE, "Allowed", text),
                kind => say(NOTE, kind.label(), text),
            }
        }
        if let left_out @ 1.. = findings.len() - screenful(findings, policy).len() {
            say(NOTE, "More", format_args!("{left_out}, which `--json` and the report show"));
        }
        export::findings::publish(findings, policy, root)?;
        if blocking == 0 {
            let judged = count(report.results().count(), "mutant");
            say(GOOD, "Passed", format_args!("the code is no less tested than at {commit}; judged {judged}"));
        }
        output::data(&(terminal::written(&out.join("report.html")) + &exported))?;
    }
    if blocking == 0 {
        return Ok(());
    }
    Err(Error::Gate(format!("the gate has {} on the change since {commit}", count(blocking, "finding"))))
}

/// The findings that fit a screen, each with its text. Those that block come first, and have their fix.
pub fn screenful(findings: &[GateFinding], policy: Policy) -> Vec<(&GateFinding, String)> {
    let (blocking, advice): (Vec<_>, Vec<_>) = findings.iter().partition(|it| policy.blocks(it.kind));
    let (allowed, advice): (Vec<_>, Vec<_>) =
        advice.into_iter().partition(|it| it.kind == FindingKind::Exemption);
    let (mut shown, mut lines) = (Vec::new(), 0);
    for finding in blocking.into_iter().chain(allowed).chain(advice.into_iter().take(MOST_ADVICE)) {
        let text = match finding.kind {
            kind if policy.blocks(kind) => format!("{}\n{}", finding.message(), finding.fix()),
            FindingKind::OldGap => finding.text.clone(),
            _ => finding.message(),
        };
        lines += text.lines().count();
        if lines > SCREEN_LINES && !shown.is_empty() {
            break;
        }
        shown.push((finding, format!("{}  {text}", finding.place())));
    }
    shown
}

fn json(Gated { commit, report, .. }: &Gated, policy: Policy) -> String {
    let review = report.mutest.review.clone().unwrap_or_default();
    let (findings, advice): (Vec<_>, Vec<_>) = review.findings.into_iter().partition(|it| it.blocks);
    let all = json!({
        "formatVersion": 1,
        "base": commit.to_string(),
        "passed": findings.is_empty(),
        "strict": policy.is_strict,
        "judged": report.results().count(),
        "findings": findings,
        "advice": advice,
        "differences": review.differences,
    });
    format!("{all:#}")
}
