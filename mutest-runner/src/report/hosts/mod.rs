//! Undetected mutants in the forms that code hosts display.

pub mod github;
mod gitlab;
mod sarif;

use super::{
    MutantResult, Report, causes,
    diff::{Limits, shortened},
    html,
    json::Json,
    store, terminal,
    words::{count, escape_control},
};
use crate::error::Result;
use mutest_core::paths;
use serde::Deserialize;
use std::{
    cell::LazyCell,
    env,
    path::{Path, PathBuf},
    str::FromStr,
};

/// Characters of one description or diagnosis, which can quote any amount of code.
const SENTENCE_LENGTH: usize = 1000;

/// A file that can be made from a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Format {
    Html,
    Sarif,
    Gitlab,
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.trim() {
            "html" => Ok(Self::Html),
            "sarif" => Ok(Self::Sarif),
            "gitlab" => Ok(Self::Gitlab),
            _ => Err(format!("there is no format `{name}`; the formats are sarif, gitlab and html")),
        }
    }
}

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl Report {
    /// Writes a file for each format. Returns the lines that name them, and say if one had to be cut.
    pub(crate) fn export(&self, formats: &[Format], folder: &Path, workspace_root: &Path) -> Result<String> {
        let survivors = LazyCell::new(|| survivors(self, &folder_in_repository(workspace_root, checkout())));
        let mut lines = String::new();
        for format in formats {
            let (name, (text, left_out)) = match format {
                Format::Html => (store::HTML_NAME, (html::page(self), 0)),
                Format::Sarif => ("report.sarif", sarif::log(self, &survivors)),
                Format::Gitlab => ("gl-code-quality-report.json", gitlab::issues(&survivors)),
            };
            store::replace(folder, [(name, text)])?;
            lines += &terminal::written(&folder.join(name));
            if left_out > 0 {
                lines += &format!("warning: {name} {}\n", over_the_limit(left_out));
            }
        }
        Ok(lines)
    }
}

fn over_the_limit(left_out: usize) -> String {
    let mutants = count(left_out, "undetected mutant");
    format!("leaves out {mutants}, to stay within its host's limits; report.html has them all")
}

/// An undetected mutant, ready to be shown.
struct Survivor<'a> {
    /// From the repository's root.
    file: String,
    mutant: &'a MutantResult,
    diff: String,
}

impl Survivor<'_> {
    /// What happened and why, on one line.
    fn message(&self) -> String {
        let brief = |text| escape_control(&shortened(text, SENTENCE_LENGTH, 0));
        let MutantResult { id, status, description, diagnosis, .. } = self.mutant;
        let why = diagnosis.as_ref().map(|it| format!(" {}: {}", it.kind.label(), brief(&it.message)));
        let status = status.label().to_lowercase();
        format!("Mutant {id} {status}: {}.{}", brief(description), why.unwrap_or_default())
    }
}

/// Hosts show only the first so many, so every task gets one before any gets a second.
fn survivors<'a>(report: &'a Report, folder: &Path) -> Vec<Survivor<'a>> {
    let differs = report.differs();
    let mut ranked = Vec::new();
    for cause in causes(report) {
        for (rank, mutant) in cause.mutants.into_iter().enumerate() {
            let diff = differs[cause.file].text(mutant, Limits::BRIEF);
            let file = path_in_repository(folder, cause.file);
            ranked.push((rank, Survivor { file, mutant, diff }));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, survivor)| survivor).collect()
}

pub fn checkout() -> Option<PathBuf> {
    ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"].into_iter().find_map(env::var_os).map(PathBuf::from)
}

/// Hosts name files from the repository's root, which may lie above the workspace's.
pub fn folder_in_repository(workspace_root: &Path, checkout: Option<PathBuf>) -> PathBuf {
    let repository = workspace_root.ancestors().find(|folder| folder.join(".git").exists());
    let root = repository.or(checkout.as_deref());
    root.and_then(|root| workspace_root.strip_prefix(root).ok()).map(Path::to_owned).unwrap_or_default()
}

/// Hosts do not resolve the `..` by which a report names a member outside the workspace root.
pub fn path_in_repository(workspace_folder: &Path, file: &str) -> String {
    paths::with_slashes(paths::normalize(&workspace_folder.join(file)))
}

/// The first findings, as many as fit in so many bytes of a JSON array.
fn within(most_bytes: usize, findings: impl Iterator<Item = Json>) -> Vec<Json> {
    let mut bytes = 0;
    let fits = |finding: &Json| {
        bytes += finding.0.len() + 1;
        bytes <= most_bytes
    };
    findings.take_while(fits).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_start_at_the_repository() {
        let checkout = tempfile::tempdir().unwrap();
        let workspace = checkout.path().join("clone/backend");
        let folder = || folder_in_repository(&workspace, Some(checkout.path().into()));
        std::fs::create_dir_all(checkout.path().join(".git")).unwrap();
        assert_eq!(folder(), Path::new("clone/backend"));
        std::fs::create_dir_all(checkout.path().join("clone/.git")).unwrap();
        assert_eq!(folder(), Path::new("backend"));
    }

    #[test]
    fn a_file_outside_the_workspace_root_is_named_from_the_repository() {
        let mut report = crate::report::sample::shop();
        let (_, file) = report.files.pop_first().unwrap();
        report.files.insert("../core/src/lib.rs".into(), file);
        assert_eq!(survivors(&report, Path::new("ws"))[0].file, "core/src/lib.rs");
    }

    #[test]
    fn findings_stop_at_the_size_limit() {
        let kept = within(12, ["abc", "def", "g", ""].into_iter().map(Json::from));
        assert_eq!(Json::array(kept).0, r#"["abc","def"]"#);
    }
}
