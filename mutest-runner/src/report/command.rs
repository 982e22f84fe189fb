//! Commands for the user to paste into a shell.

use super::{MutantResult, Scope};

/// The shell command that passes only once tests detect all these mutants.
pub fn rerun(scope: &Scope, mutants: &[&MutantResult], blind: bool) -> String {
    let mut words = vec!["cargo mutest run".to_owned()];
    words.extend(mutants.iter().map(|mutant| format!("--mutant {}", mutant.id)));
    words.extend(blind.then(|| "--blind".into()));
    words.extend(scope.cargo_arguments.iter().map(|argument| quoted(argument)));
    words.extend((!scope.test_arguments.is_empty()).then(|| "--".into()));
    words.extend(scope.test_arguments.iter().map(|argument| quoted(argument)));
    words.join(" ")
}

pub fn quoted(argument: &str) -> String {
    let is_safe = |character: char| character.is_ascii_alphanumeric() || "-_=:,./@+".contains(character);
    if !argument.is_empty() && argument.chars().all(is_safe) {
        return argument.into();
    }
    format!("'{}'", argument.replace('\'', r"'\''"))
}
