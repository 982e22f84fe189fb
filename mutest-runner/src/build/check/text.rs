//! The code that puts questions to the compiler: beside a function, one more for each question.

use super::PlainFile;
use mutest_core::mutant::{
    Id,
    questions::{Probe, QuestionedEdit, QuestionedFunction},
};
use std::{cmp::Reverse, ops::Range};

/// What one added function stands for. A function's unchanged copy comes before its edits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Unchanged { offset: usize },
    Edit(Id),
}

pub struct Edited {
    pub text: String,
    /// Each with its lines, in order.
    pub subjects: Vec<(Range<usize>, Subject)>,
}

impl Edited {
    pub fn subject_at(&self, line: usize) -> Option<Subject> {
        let (lines, subject) = self.subjects.get(self.subjects.partition_point(|(it, _)| it.end <= line))?;
        lines.contains(&line).then_some(*subject)
    }

    /// Adds an error that only the compiler's last check finds, and gives its line.
    pub fn add_sentinel(&mut self) -> usize {
        self.text += "\nfn __mutest_sentinel<T>(once: T) -> (T, T) { (once, once) }";
        self.text.matches('\n').count() + 1
    }
}

/// Probes are numbered from `next_number` on.
pub fn with_probes(file: &PlainFile, next_number: &mut usize) -> String {
    let probing = |function: &QuestionedFunction| {
        let first_number = *next_number;
        *next_number += function.probes.len();
        let subject = Subject::Unchanged { offset: function.statements.start };
        // A type error spares the compiler its later checks.
        let statements = || format!("let () = 0u8; {}", probed(file, function, first_number));
        Vec::from_iter((!function.probes.is_empty()).then(|| (subject, statements())))
    };
    with_functions(file, probing).text
}

fn probed(file: &PlainFile, function: &QuestionedFunction, first_number: usize) -> String {
    // At one offset, what ends comes first, and then what begins, from the outermost in.
    let mut insertions = Vec::new();
    for (probe, number) in function.probes.iter().zip(first_number..) {
        let call = format!("{}::native::probe::<_, {number}>", file.switch);
        match probe {
            Probe::Primitive(values) => {
                for value in values {
                    insertions.push((value.start, Some(Reverse(value.end)), format!("(*{call}(&(")));
                    insertions.push((value.end, None, ")))".into()));
                }
            }
            Probe::SameType { offset, variables: [one, other] } => {
                insertions.push((*offset, None, format!(" {call}((&{one}, &{other}));")));
            }
        }
    }
    insertions.sort();
    let (mut text, mut passed) = (String::new(), function.statements.start);
    for (offset, _, code) in insertions {
        text.extend([&file.text[passed..offset], &code]);
        passed = offset;
    }
    text + &file.text[passed..function.statements.end]
}

pub fn with_edits(file: &PlainFile, is_wanted: impl Fn(&QuestionedEdit) -> bool) -> Edited {
    with_functions(file, |function| {
        let Range { start, end } = function.statements;
        let original = &file.text[start..end];
        let wrapped = |statements: &str| match &function.wrapping {
            Some([before, after]) if function.is_opaque => {
                format!("if false {{ return {before} {statements}\n{after}; }} {original}")
            }
            Some([before, after]) => format!("{before} {statements}\n{after}"),
            None => statements.into(),
        };
        let edited = function.edits.iter().filter(|edit| is_wanted(edit)).map(|edit| {
            let parts =
                [&file.text[start..edit.bytes.start], &edit.replacement, &file.text[edit.bytes.end..end]];
            (Subject::Edit(edit.id), wrapped(&parts.concat()))
        });
        let mut all = Vec::from_iter(edited);
        if !all.is_empty() {
            all.insert(0, (Subject::Unchanged { offset: start }, wrapped(original)));
        }
        all
    })
}

/// `bodies` gives the statements of each function that is to follow a questioned one.
fn with_functions(
    file: &PlainFile,
    mut bodies: impl FnMut(&QuestionedFunction) -> Vec<(Subject, String)>,
) -> Edited {
    let emptied = file.questions.needless.iter().map(|bytes| (bytes.clone(), None, "loop {}".to_owned()));
    let mut changes = Vec::from_iter(emptied);
    for function in &file.questions.functions {
        let (signature, end) = (&file.text[function.signature.clone()], function.statements.end + 1);
        for (subject, statements) in bodies(function) {
            let number = changes.len();
            let code = format!("\n{}__mutest_{number}{signature}{statements}\n}}\n", function.head);
            changes.push((end..end, Some(subject), code));
        }
    }
    changes.sort_by_key(|(bytes, ..)| bytes.start);
    let (mut edited, mut passed, mut line) = (Edited { text: String::new(), subjects: Vec::new() }, 0, 1);
    for (bytes, subject, code) in changes {
        let kept = &file.text[passed..bytes.start];
        let first_line = line + kept.matches('\n').count() + 1;
        line = first_line - 1 + code.matches('\n').count();
        edited.subjects.extend(subject.map(|subject| (first_line..line, subject)));
        edited.text.extend([kept, &code]);
        passed = bytes.end;
    }
    edited.text += &file.text[passed..];
    edited
}
