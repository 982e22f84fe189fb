//! `hook`: the gate as a coding agent's stop hook. Only the answer goes to standard output.

use super::{arguments::HookOptions, gate::screenful, open_for_change};
use crate::{
    change::git::Repository,
    engine::{Check, GateRequest},
    error::{Cancelled, Context, Error, Result},
    output,
    pipeline::unless_spoiled,
    secrets,
    settings::TimeLimit,
};
use serde_json::{Value, json};
use std::io::{self, IsTerminal};

pub fn hook(options: &HookOptions) -> Result<()> {
    let time = TimeLimit::from_now(options.time);
    // The agent is already at work on an earlier answer. A second could keep it from ever stopping.
    if read_request()?["stop_hook_active"] == true {
        return Ok(());
    }
    let objection = match objection(options, time) {
        // The agent may have broken a manifest or a setting, and hears only of a block.
        Err(error) if matches!(error.exit_code(), 1 | 2 | 4) => Some(format!("mutest's gate fails: {error}")),
        other => other?,
    };
    match objection {
        Some(reason) => {
            output::data(&json!({ "decision": "block", "reason": secrets::mask(&reason) }).to_string())
        }
        None => Ok(()),
    }
}

fn read_request() -> Result<Value> {
    if io::stdin().is_terminal() {
        return Err(Error::Usage(
            "`hook` reads a stop hook's JSON on standard input; by hand, use `gate`".into(),
        ));
    }
    let text = io::read_to_string(io::stdin()).input_context("read standard input")?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::Usage(format!("standard input is not a stop hook's JSON: {error}")))
}

/// Why the agent should go on, if it should.
fn objection(options: &HookOptions, time: TimeLimit) -> Result<Option<String>> {
    let mut engine = open_for_change(&options.selection)?;
    options.judging.apply(&mut engine.settings);
    engine.cancellation().catch_signals();
    engine.cancellation().cancel_at(time.ends);
    let revision = match &options.since {
        Some(revision) => revision,
        None => Repository::open(&engine.workspace.root)?.default_branch(),
    };
    let policy = options.strictness.policy();
    let command = format!("`cargo mutest gate --since {revision}`");
    let gated = engine.gate(&GateRequest { revision, policy }).and_then(|gated| {
        engine.write_check_report(Check::Gate, &gated.report)?;
        unless_spoiled(&gated.report, true).map(|()| gated)
    });
    let mut findings = match gated {
        Ok(gated) => gated.findings,
        Err(_) if engine.cancellation().cause() == Some(Cancelled::OutOfTime) => {
            let seconds = time.allowed.as_secs_f64();
            return Ok(Some(format!(
                "The gate did not finish in {seconds} s. Run {command}, and mend what it finds."
            )));
        }
        Err(error) => return Err(error),
    };
    findings.retain(|finding| policy.blocks(finding.kind));
    let shown =
        screenful(&findings, policy).into_iter().map(|(it, text)| format!("\n\n{}: {text}", it.kind.label()));
    Ok((!findings.is_empty())
        .then(|| format!("{command} fails. Mend these, then run it:{}", String::from_iter(shown))))
}
