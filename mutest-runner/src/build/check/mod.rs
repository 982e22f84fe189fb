//! Asks the compiler about doubtful mutants, just before it builds their crate.
//!
//! The command leaves a plan for each crate. The compiler's wrapper answers it with a warning, which cargo
//! keeps with the crate and repeats for as long as that is fresh.

mod ask;
mod kept;
mod overlay;
mod text;

pub use ask::extend;
pub use kept::{contexts, folder_for};

use super::invoke::Output;
use crate::cache;
use mutest_core::mutant::{
    Catalog, Digest, Id, Means, WithheldMutant,
    questions::{Answer, Questions},
};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, HashMap},
    fs, io,
    path::{Path, PathBuf},
};

/// Beside the switch's folder.
const PLANS: &str = "checks";
const ANSWERS_FOLLOW: &str = "mutest: checked ";

type Answers = BTreeMap<Id, Answer>;

#[derive(Serialize, Deserialize)]
struct Plan<F> {
    /// The folder that holds the whole mirror.
    top: PathBuf,
    /// The crate's root comes first.
    files: Vec<(PathBuf, F)>,
    /// The folder of the answers that may be taken as they are.
    kept: Option<PathBuf>,
}

/// One file of a crate as its user wrote it, with the questions about it.
#[derive(Serialize, Deserialize)]
pub struct PlainFile {
    pub text: String,
    /// The path by which its code reaches the switch.
    pub switch: String,
    pub questions: Questions,
    pub contexts: kept::Contexts,
}

impl PlainFile {
    /// Ends the file in the mirror, so that cargo builds it again when its questions or their asker change.
    pub fn stamp(&self) -> String {
        format!("\n// {} {}", Digest::of(serde_json::to_vec(&self.questions)), cache::own_build())
    }
}

/// `crates` has the files of each, with its root first.
pub fn write_plans<'a>(
    build: &Path,
    top: &Path,
    kept: Option<&Path>,
    crates: impl Iterator<Item = Vec<(PathBuf, &'a PlainFile)>>,
) -> io::Result<()> {
    _ = fs::remove_dir_all(build.join(PLANS));
    fs::create_dir_all(build.join(PLANS))?;
    for files in crates.filter(|files| files.iter().any(|(_, file)| !file.questions.functions.is_empty())) {
        let path = plan_path(build, &files[0].0)?;
        fs::write(path, serde_json::to_vec(&Plan { top: top.into(), files, kept: kept.map(Into::into) })?)?;
    }
    Ok(())
}

fn plan_path(build: &Path, root: &Path) -> io::Result<PathBuf> {
    let name = Digest::of([root.canonicalize()?.as_os_str().as_encoded_bytes()]);
    Ok(build.join(PLANS).join(format!("{name}.json")))
}

/// Marks the mutants that the compiler refused, and drops the guesses among them.
pub fn apply_answers(catalogs: &mut [Catalog], output: &Output) {
    let mut answers = HashMap::new();
    let told = output.warnings.iter().filter_map(|warning| warning.message.strip_prefix(ANSWERS_FOLLOW));
    for (id, answer) in told.flat_map(serde_json::from_str::<Answers>).flatten() {
        answers.entry(id).and_modify(|known: &mut Answer| *known = answer.max(*known)).or_insert(answer);
    }
    for catalog in catalogs {
        for mut mutant in std::mem::take(&mut catalog.mutants) {
            match (mutant.switching.means, answers.get(&mutant.id)) {
                (Means::Guess, Some(Answer::IllTyped | Answer::OtherType)) => continue,
                (Means::Guess, None | Some(Answer::Unknown)) => {
                    let reason = "no copy of its function compiles".into();
                    catalog.withheld.push(WithheldMutant { mutant, reason, rule: None });
                    continue;
                }
                (Means::Copy, None | Some(Answer::Unknown)) => mutant.switching.withdrawn = true,
                (_, Some(Answer::IllTyped)) => mutant.switching.ill_typed = true,
                _ => {}
            }
            catalog.mutants.push(mutant);
        }
    }
}
