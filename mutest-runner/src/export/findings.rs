//! The gate's findings as annotations and a job summary on GitHub Actions.

use crate::{
    error::Result,
    gate::{FindingKind, GateFinding},
    report::{
        escape_ci_commands,
        github::{data, is_on_github, property, section, send},
        hosts::{checkout, folder_in_repository},
        markdown::{code, prose},
        words::escape_control,
    },
};
use std::path::Path;

/// A finding that `blocks` is an error.
pub fn publish(
    findings: &[GateFinding],
    blocks: &dyn Fn(FindingKind) -> bool,
    workspace_root: &Path,
) -> Result<()> {
    if !is_on_github() {
        return Ok(());
    }
    let folder = folder_in_repository(workspace_root, checkout());
    let annotation = |GateFinding { kind, file, lines: [first, last], text, reason }: &GateFinding| {
        let level = if blocks(*kind) { "error" } else { "notice" };
        let lines: Vec<_> = [&**text]
            .into_iter()
            .chain(reason.as_deref())
            .chain([kind.advice()])
            .map(escape_control)
            .collect();
        let (file, message) = (
            property(&mutest_core::paths::with_slashes(folder.join(file))),
            data(&escape_ci_commands(&lines.join("\n"))),
        );
        format!("::{level} file={file},line={first},endLine={last},title={}::{message}\n", kind.label())
    };
    let entry = |finding: &GateFinding| {
        let reason =
            finding.reason.as_ref().map(|reason| format!(" ({})", prose(reason))).unwrap_or_default();
        format!("- {} {}{reason}\n", code(&finding.place()), prose(&finding.text))
    };
    let verdict = if findings.iter().any(|it| blocks(it.kind)) { "failed" } else { "passed" };
    let mut summary = format!("\n## mutest: the gate {verdict}\n\n");
    for group in findings.chunk_by(|one, next| one.kind == next.kind) {
        let kind = group[0].kind;
        let advice = if blocks(kind) { kind.advice() } else { "This run allows that." };
        summary += &section(
            &format!("### {}\n\n{} {advice}\n\n", kind.label(), kind.meaning()),
            group.iter().map(entry),
        );
    }
    send(&findings.iter().map(annotation).collect::<String>(), &summary)
}
