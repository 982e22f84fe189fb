//! What a change writes down to take code out of judgement.

use super::{Review, settings};
use crate::{
    baseline::version::Version,
    change::ChangedFile,
    error::Result,
    gate::{FindingKind::Exemption, GateFinding},
    policy::{
        accepted,
        identity::{
            spelling::{BLANK, shape},
            words::{Kind, Word},
        },
    },
    settings::FILE_NAME,
};
use mutest_core::mutant::{Catalog, Digest, Noise};
use std::fs;

pub fn added(review: &Review) -> Result<Vec<GateFinding>> {
    let mut found = skips(review);
    let new_root = fs::read_to_string(review.settings.workspace.join(FILE_NAME)).ok();
    let changed_root = review.changes.iter().find(|file| file.old_path == FILE_NAME);
    let old_root = changed_root.map_or(new_root.as_deref(), |file| file.old_text.as_deref());
    if let Some(moved) = changed_root.filter(|file| file.path != FILE_NAME) {
        let (path, old_path, old_text) = (FILE_NAME.into(), FILE_NAME.into(), moved.old_text.clone());
        found
            .extend(settings::loosened(&ChangedFile { path, old_path, old_text, new_text: None }, [None; 2]));
    }
    for file in review.changes {
        found.extend(settings::loosened(file, [old_root, new_root.as_deref()]));
        if file.path == accepted::FILE_NAME {
            found.extend(acceptances(file)?);
        } else if review.after.files.contains_key(&*file.path) {
            found.extend(generated_mark(review, file));
        }
    }
    Ok(found)
}

/// The line, from 1, that first holds `part`.
pub fn line_of(text: &str, part: &str) -> u32 {
    text.lines().position(|line| line.contains(part)).map_or(1, |index| index as u32 + 1)
}

fn acceptances(file: &ChangedFile) -> Result<Vec<GateFinding>> {
    let text = file.new_text.as_deref().unwrap_or_default();
    let earlier = accepted::parse(file.old_text.as_deref().unwrap_or_default()).unwrap_or_default();
    let mut entries = accepted::parse(text)?;
    entries.retain(|new| {
        !earlier.iter().any(|old| {
            (old.id, old.function_tokens, &old.fingerprint) == (new.id, new.function_tokens, &new.fingerprint)
        })
    });
    let finding = |accepted::Acceptance { id, function, mutant, reason, .. }| {
        let (line, text) =
            (line_of(text, &id.to_string()), format!("accepts {id} in `{function}`: {mutant}"));
        GateFinding { reason: Some(reason), ..GateFinding::at(Exemption, &file.path, line, text) }
    };
    Ok(entries.into_iter().map(finding).collect())
}

/// The instrumenter knows the marks, so a new one shows in the mutants that it takes away.
fn generated_mark(review: &Review, file: &ChangedFile) -> Option<GateFinding> {
    let first_hidden = |catalogs: &[Catalog], path: &str| {
        let withheld = catalogs.iter().filter(|it| it.file == path).flat_map(|it| &it.withheld);
        withheld.filter(|it| it.rule == Some(Noise::Generated)).map(|it| it.mutant.location.start.line).min()
    };
    let [before, after] = review.catalogs;
    let line = first_hidden(after, &file.path).filter(|_| first_hidden(before, &file.old_path).is_none())?;
    Some(GateFinding::at(
        Exemption,
        &file.path,
        line,
        "marks this code as generated, so it gets no mutants".into(),
    ))
}

pub fn is_skip(words: &[Word]) -> bool {
    matches!(words, [owner, _, name] if matches!(owner.text, "mutest" | "mutants") && name.text == "skip")
}

/// Each skip attribute's file and line, with what it stands on.
fn skip_marks<'a>(version: &Version<'a>) -> Vec<(&'a str, u32, Digest)> {
    const WORDS_TO_KNOW_IT_BY: usize = 16;
    let naming =
        |word: &Word| if word.kind == Kind::Variable { Some(BLANK.into()) } else { version.stand_in(word) };
    let mut marks = Vec::new();
    for (&path, file) in &version.files {
        for (at, words) in file.words.windows(3).enumerate().filter(|(_, words)| is_skip(words)) {
            let following = &file.words[at..file.words.len().min(at + WORDS_TO_KNOW_IT_BY)];
            marks.push((path, file.line(&words[0]), shape(following, &naming)));
        }
    }
    marks
}

/// A skip that only moves to other code shows in the mutants that it then hides.
fn skips(review: &Review) -> Vec<GateFinding> {
    let (mut earlier, mut marks) = (skip_marks(&review.before), skip_marks(&review.after));
    if marks.len() <= earlier.len() {
        return Vec::new();
    }
    marks.retain(|new| {
        earlier.iter().position(|old| old.2 == new.2).map(|at| earlier.swap_remove(at)).is_none()
    });
    let finding = |(path, line, _): (&str, u32, Digest)| {
        let file = &review.after.files[path];
        let holds_mark = |whole: &std::ops::Range<usize>| {
            file.line(&file.words[whole.start]) <= line && line <= file.line(&file.words[whole.end - 1])
        };
        let item = file.items.iter().rfind(|item| holds_mark(&item.whole));
        let text = item.map_or("adds a skip".into(), |item| format!("adds a skip to `{}`", item.name));
        let source = review.changes.iter().find(|it| it.path == path).and_then(|it| it.new_text.as_deref());
        let near: Vec<_> = source.unwrap_or_default().lines().take(line as usize).collect();
        let comments = near.iter().rev().take(2).filter_map(|line| line.split_once("//").map(|it| it.1));
        let reason = comments.filter(|it| !it.starts_with(['/', '!'])).map(|it| it.trim().to_owned()).next();
        GateFinding { reason, ..GateFinding::at(Exemption, path, line, text) }
    };
    marks.into_iter().map(finding).collect()
}
