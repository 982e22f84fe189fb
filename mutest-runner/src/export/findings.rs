//! The gate's findings as annotations and a job summary on GitHub Actions.

use crate::{
    error::Result,
    gate::{GateFinding, Policy},
    report::{
        github::{is_on_github, section, send, workflow_command},
        hosts::{checkout, folder_in_repository, path_in_repository},
        markdown::{block, code, prose_lines},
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
    let verdict = if findings.iter().any(|it| policy.blocks(it.kind)) { "failed" } else { "passed" };
    let mut summary = format!("\n## mutest: the gate {verdict}\n\n");
    for group in findings.chunk_by(|one, next| one.kind == next.kind) {
        let kind = group[0].kind;
        let advice = if policy.blocks(kind) { "" } else { "That does not fail this run." };
        summary += &section(
            &format!("### {}\n\n{} {advice}\n\n", kind.label(), kind.meaning()),
            group.iter().map(|finding| entry(finding, policy, &folder)),
        );
    }
    send(&findings.iter().map(annotation).collect::<String>(), &summary)
}

/// `folder` is the workspace's, within the repository.
fn entry(finding: &GateFinding, policy: Policy, folder: &Path) -> String {
    let fix = if policy.blocks(finding.kind) { finding.fix() } else { String::new() };
    let (fix, test) = fix.split_once('\n').unwrap_or((&fix, ""));
    let test = if test.is_empty() { String::new() } else { format!("\n{}\n", block("rust", test)) };
    let place = GateFinding { file: path_in_repository(folder, &finding.file), ..finding.clone() }.place();
    format!("- {} {}\n{test}", code(&place), prose_lines(&format!("{}\n{fix}", finding.message())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::FindingKind;

    #[test]
    fn an_entry_has_its_place_in_the_repository_and_a_line_for_each_part() {
        let mut finding = GateFinding::at(FindingKind::Exemption, "mutest.toml", 2, "adds `a`".into());
        finding.reason = Some("# <b>slow".into());
        let told = "- `svc/mutest.toml:2` adds `a`<br># &lt;b>slow";
        let entry = |policy| entry(&finding, policy, Path::new("svc"));
        assert!(entry(Policy::default()).starts_with(&format!("{told}<br>Undo that")));
        assert_eq!(entry(Policy { allows_exemptions: true, is_strict: false }), format!("{told}\n"));
    }
}
