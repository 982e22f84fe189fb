//! The two passes of the compiler: first the probes, and then the edits that those leave in doubt.

use super::{
    ANSWERS_FOLLOW, Answers, PlainFile, Plan,
    kept::{Contexts, KeptAnswers},
    overlay, plan_path,
    text::{self, Subject},
};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use mutest_core::{
    mutant::questions::{Answer, COPY_CFG, Probe, QuestionedEdit, QuestionedFunction},
    paths::normalize,
    rustc::Arguments,
};
use std::{
    cell::Cell,
    collections::{HashMap, HashSet},
    ffi::OsStr,
    fs, io, mem,
    path::{Path, PathBuf},
    process::{Command, Output},
};

/// Each has a value, and says what the build is to leave behind or to tell.
const OF_OUTPUT: [&str; 5] = ["--emit", "--out-dir", "--json", "--force-warn", "-o"];

/// Answers the plan for the crate that `command` compiles, if there is one, and has it compile the copies that pass.
/// `given` are the arguments for `rustc` itself.
pub fn extend(command: &mut Command, rustc: &OsStr, given: Arguments, build: &Path) -> io::Result<()> {
    let Some(root) = given.0.iter().position(|word| word.ends_with(".rs")) else { return Ok(()) };
    let path = plan_path(build, given.0[root].as_ref())?;
    let Ok(plan) = fs::read(&path) else { return Ok(()) };
    let answers = answer(serde_json::from_slice(&plan)?, rustc, given, root, path.with_file_name(""))?;
    let passed = answers.iter().filter(|(_, answer)| **answer == Answer::Compiles);
    // They may be too many for a command line.
    let options = String::from_iter(passed.map(|(id, _)| format!("--cfg={COPY_CFG}=\"{id}\"\n")));
    if !options.is_empty() {
        let file = path.with_extension(std::process::id().to_string());
        fs::write(&file, options)?;
        command.arg(format!("@{}", file.display()));
    }
    let message = ANSWERS_FOLLOW.to_owned() + &serde_json::to_string(&answers)?;
    let warning = serde_json::json!({
        "$message_type": "diagnostic", "message": message, "level": "warning",
        "code": null, "spans": [], "children": [], "rendered": "",
    });
    eprintln!("{warning}");
    Ok(())
}

/// It asks only what no earlier check has answered. `root` is the position of the crate's root in `given`.
fn answer(
    mut plan: Plan<PlainFile>,
    rustc: &OsStr,
    given: Arguments,
    root: usize,
    folder: PathBuf,
) -> io::Result<Answers> {
    let kept = plan.kept.as_ref().map(|folder| KeptAnswers::open(folder, given.0[root].as_ref(), &given));
    let contexts = Contexts::from_iter(plan.files.iter_mut().flat_map(|(_, it)| mem::take(&mut it.contexts)));
    let known = kept.as_ref().map(|kept| kept.recall(&contexts)).unwrap_or_default();
    let mut answers = Answers::new();
    for (_, PlainFile { questions, .. }) in &mut plan.files {
        for function in &mut questions.functions {
            let answered = function.edits.extract_if(.., |edit| known.contains_key(&edit.id));
            answers.extend(answered.map(|edit| (edit.id, known[&edit.id])));
        }
        questions.functions.retain(|function| !function.edits.is_empty());
    }
    let checker = Checker {
        plan: &plan,
        rustc,
        arguments: for_checking(given, root),
        folder,
        was_cut_short: false.into(),
    };
    let new = checker.answers()?;
    if let Some(kept) = kept.filter(|_| !new.is_empty() && !checker.was_cut_short.get()) {
        kept.keep(&new, &contexts);
    }
    answers.extend(new);
    Ok(answers)
}

/// Without the crate's root. Tests are left out, as no mutant is in one.
fn for_checking(Arguments(mut given): Arguments, root: usize) -> Vec<String> {
    given.remove(root);
    let (mut words, mut kept) = (given.into_iter().peekable(), Vec::new());
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((option, _)) if OF_OUTPUT.contains(&option) => {}
            None if OF_OUTPUT.contains(&&*word) => drop(words.next()),
            None if word == "-C" && words.next_if(|it| it.starts_with("incremental=")).is_some() => {}
            None if word == "--test" => kept.extend(["--cfg=test", "--crate-type=lib"].map(String::from)),
            _ => kept.push(word),
        }
    }
    kept.extend(["--emit=metadata", "--json=diagnostic-short"].map(String::from));
    kept
}

struct Checker<'a> {
    plan: &'a Plan<PlainFile>,
    rustc: &'a OsStr,
    arguments: Vec<String>,
    folder: PathBuf,
    /// The compiler stopped before its last check, so that its silence says nothing.
    was_cut_short: Cell<bool>,
}

/// One error of the compiler's.
struct Complaint {
    message: String,
    code: String,
    /// Each with an index into the plan's files. Those of the macro calls around it are among them.
    lines: Vec<(usize, usize)>,
}

impl Checker<'_> {
    fn answers(&self) -> io::Result<Answers> {
        let mut answers = self.answers_of_probes()?;
        let is_open = |edit: &QuestionedEdit| !answers.contains_key(&edit.id);
        let mut texts = Vec::from_iter(self.files().map(|file| text::with_edits(file, is_open)));
        if texts.iter().all(|text| text.subjects.is_empty()) {
            return Ok(answers);
        }
        let last_line = texts[0].add_sentinel();
        let complaints = self.complaints(texts.iter().map(|it| &*it.text))?;
        let is_complete =
            complaints.iter().any(|it| it.code == "E0382" && it.lines.contains(&(0, last_line)));
        self.was_cut_short.update(|was| was || !is_complete);
        // A copy in the impl of a trait is no member of it, but is checked all the same.
        let faults = complaints.iter().filter(|it| it.code != "E0407").flat_map(|it| &it.lines);
        let refused = HashSet::<_>::from_iter(
            faults.filter_map(|&(file, line)| Some((file, texts[file].subject_at(line)?))),
        );
        for (file, text) in texts.iter().enumerate() {
            let mut is_copyable = false;
            for (_, subject) in &text.subjects {
                let compiles = is_complete && !refused.contains(&(file, *subject));
                match *subject {
                    Subject::Unchanged { .. } => is_copyable = compiles,
                    Subject::Edit(id) if !is_copyable => _ = answers.insert(id, Answer::Unknown),
                    Subject::Edit(id) if compiles => _ = answers.insert(id, Answer::Compiles),
                    Subject::Edit(id) => _ = answers.insert(id, Answer::IllTyped),
                }
            }
        }
        Ok(answers)
    }

    fn answers_of_probes(&self) -> io::Result<Answers> {
        let mut answers = Answers::new();
        if self.functions().all(|function| function.probes.is_empty()) {
            return Ok(answers);
        }
        let mut next_number = 0;
        let texts = Vec::from_iter(self.files().map(|file| text::with_probes(file, &mut next_number)));
        let complaints = self.complaints(texts.iter().map(String::as_str))?;
        // Each probing function has a type error. Without one, no probe was tried.
        if complaints.iter().all(|it| it.code != "E0308") {
            return Ok(answers);
        }
        let numbers =
            complaints.iter().filter_map(|it| it.message.strip_prefix("mutest: probe ")?.parse().ok());
        let (failed, mut first_number) = (HashSet::<usize>::from_iter(numbers), 0);
        for function in self.functions() {
            for (edit, index) in function.edits.iter().filter_map(|edit| Some((edit, edit.probe?))) {
                match (&function.probes[index], failed.contains(&(first_number + index))) {
                    (Probe::Primitive(_), false) => _ = answers.insert(edit.id, Answer::OnPrimitives),
                    (Probe::SameType { .. }, true) => _ = answers.insert(edit.id, Answer::OtherType),
                    _ => {}
                }
            }
            first_number += function.probes.len();
        }
        Ok(answers)
    }

    fn files(&self) -> impl Iterator<Item = &PlainFile> {
        self.plan.files.iter().map(|(_, file)| file)
    }

    fn functions(&self) -> impl Iterator<Item = &QuestionedFunction> {
        self.files().flat_map(|file| &file.questions.functions)
    }

    /// Checks the crate with these texts in place of its files.
    fn complaints<'t>(&self, texts: impl Iterator<Item = &'t str>) -> io::Result<Vec<Complaint>> {
        let (Plan { top, files, .. }, folder) = (self.plan, tempfile::tempdir_in(&self.folder)?);
        let tree = normalize(&folder.path().join("tree"));
        overlay::lay(top, &tree, &files.iter().map(|(path, _)| &**path).zip(texts).collect())?;
        let in_tree = |path: &Path| path.strip_prefix(top).map(|it| tree.join(it)).map_err(io::Error::other);
        let paths = files.iter().map(|(path, _)| in_tree(path)).collect::<io::Result<Vec<_>>>()?;
        let options = folder.path().join("options");
        fs::write(&options, self.arguments.join("\n"))?;
        let mut rustc = Command::new(self.rustc);
        rustc.arg(&paths[0]).arg(format!("@{}", options.display())).arg("--out-dir").arg(folder.path());
        let Output { status, stderr: said, .. } = rustc.output()?;
        self.was_cut_short.update(|was| was || status.code().is_none());
        let indices = HashMap::<_, _>::from_iter(paths.into_iter().zip(0..));
        let line_of = |span: &DiagnosticSpan| {
            Some((*indices.get(&normalize(span.file_name.as_ref()))?, span.line_start))
        };
        let diagnostics = said.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice::<Diagnostic>);
        let errors = diagnostics.filter(|it| it.level == DiagnosticLevel::Error).map(|error| {
            let with_calls = |span| {
                std::iter::successors(Some(span), |it: &&DiagnosticSpan| Some(&it.expansion.as_ref()?.span))
            };
            let lines = error.spans.iter().flat_map(with_calls).filter_map(line_of).collect();
            Complaint {
                lines,
                code: error.code.map(|it| it.code).unwrap_or_default(),
                message: error.message,
            }
        });
        Ok(errors.collect())
    }
}
