//! The gate's findings as annotations and a job summary on GitHub Actions.

use crate::{
    error::Result,
    gate::{GateFinding, Policy},
    report::{
        github::{is_on_github, section, send, workflow_command},
        hosts::{checkout, folder_in_repository, path_in_repository},
        markdown::{block, code, prose},
    },
};
use std::path::Path;

/// A finding that blocks is an error.
pub fn publish(findings: &[GateFinding], policy: Policy, workspace_root: &Path) -> Result<()> {
    if !is_on_github() {
        return Ok(());
    }
    let folder = folder_in_repository(workspace_root, checkout());
    let annotation = |finding: &GateFinding| {
        let GateFinding { kind, file, lines: [first, last], .. } = finding;
        let level = if policy.blocks(*kind) { "error" } else { "notice" };
        let text = format!("{}\n{}", finding.message(), finding.fix());
        let (file, place) = (path_in_repository(&folder, file), format!("line={first},endLine={last}"));
        workflow_command(level, &file, &place, kind.label(), &Vec::from_iter(text.lines()))
    };
    let entry = |finding: &GateFinding| {
        let fix = if policy.blocks(finding.kind) { finding.fix() } else { String::new() };
        let (fix, test) = fix.split_once('\n').unwrap_or((&fix, ""));
        let test = if test.is_empty() { String::new() } else { format!("\n{}\n", block("rust", test)) };
        format!("- {} {} {}\n{test}", code(&finding.place()), prose(&finding.message()), prose(fix))
    };
    let verdict = if findings.iter().any(|it| policy.blocks(it.kind)) { "failed" } else { "passed" };
    let mut summary = format!("\n## mutest: the gate {verdict}\n\n");
    for group in findings.chunk_by(|one, next| one.kind == next.kind) {
        let kind = group[0].kind;
        let advice = if policy.blocks(kind) { "" } else { "That does not fail this run." };
        summary += &section(
            &format!("### {}\n\n{} {advice}\n\n", kind.label(), kind.meaning()),
            group.iter().map(entry),
        );
    }
    send(&findings.iter().map(annotation).collect::<String>(), &summary)
}
