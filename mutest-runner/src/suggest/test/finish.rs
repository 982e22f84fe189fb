//! Makes named and formatted tests of the drafts that were proven.

use super::{Draft, Formatter, names::Names};
use crate::{
    report::SuggestedTest,
    search::{Source, code},
    suggest::{group, write::Proven},
};
use std::collections::BTreeSet;

pub fn finish<'a>(drafts: Vec<Draft<'a>>, source: &'a Source, formatter: &Formatter) -> Vec<Proven> {
    let groups = group::groups(drafts);
    let imports = groups.iter().flatten().flat_map(|draft| {
        draft.lines().into_iter().filter(|it| it.starts_with("use ")).map(|it| (&draft.place.scope, it))
    });
    let imports = BTreeSet::from_iter(imports);
    let [mut names, mut blind_names] = [false, true].map(|blind| Names::new(source, blind));
    let proven = |group: &Vec<Draft<'a>>| {
        let first @ Draft { place, .. } = &group[0];
        let mut lines = joined(group.iter().map(Draft::lines));
        let mut blind_lines = blind_lines(group);
        let host = names.host(group, &lines);
        let (name, blind_name) = match host {
            Some((test, _)) => {
                let is_new = |line: &String| !line.starts_with("use ") || !test.body.contains(line);
                [&mut lines, &mut blind_lines].into_iter().for_each(|it| it.retain(is_new));
                (test.name.clone(), test.name.clone())
            }
            None => (names.first_free(group), blind_names.first_free(group)),
        };
        let format = |name: &str, lines: &[String]| match host {
            Some(_) => formatter.statements(lines, &place.scope, source.crates[place.scope.krate].edition),
            None => formatted(first, name, lines, formatter),
        };
        let ((code, margin), (blind_code, _)) = (format(&name, &lines), format(&blind_name, &blind_lines));
        let test = SuggestedTest {
            name,
            file: place.scope.file.clone(),
            line: host.map_or(place.after_line, |(_, after_line)| after_line),
            extends: host.is_some(),
            input: Vec::from_iter(group.iter().map(|it| it.snippet.on_one_line())).join("; "),
            code,
            blind_code,
            kills: group.iter().flat_map(|it| &it.kills).map(|it| it.id).collect(),
        };
        let (imports, end_of_imports) = (first.module_imports(&lines, &imports), first.end_of_imports());
        Proven { test, blind_name, margin, new_module: place.new_module.clone(), imports, end_of_imports }
    };
    groups.iter().map(proven).collect()
}

/// What they share comes first and once. Inputs of several lines are set apart.
fn joined(inputs: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let is_item = |line: &String| ["extern ", "use ", "fn "].iter().any(|it| line.starts_with(it));
    let (items, blocks): (Vec<Vec<_>>, Vec<Vec<_>>) =
        inputs.map(|it| it.into_iter().partition(is_item)).unzip();
    let blocks = without_repeated_start(blocks);
    let mut lines = items.concat();
    lines.sort_by_cached_key(|line| (line.starts_with("fn "), line.clone()));
    lines.dedup();
    let has_paragraphs = blocks[1..].iter().any(|block| block.len() > 1);
    lines.extend_from_slice(&blocks[0]);
    for pair in blocks.windows(2) {
        if pair[1].len() > 1 || pair[0].len() > 1 && has_paragraphs {
            lines.push(String::new());
        }
        lines.extend_from_slice(&pair[1]);
    }
    lines
}

/// A variable that each input starts with, and only borrows, is defined once.
fn without_repeated_start(mut blocks: Vec<Vec<String>>) -> Vec<Vec<String>> {
    let first = blocks[0][0].clone();
    let Ok([name]) =
        <[_; 1]>::try_from(syn::parse_str(&first).map_or(Vec::new(), |it| code::defined_by(&it)))
    else {
        return blocks;
    };
    let only_borrows = |line: &String| {
        let uses = code::words(line).into_iter().filter(|it| it.name == name && !it.is_member);
        uses.into_iter().all(|it| line[..it.bytes.start].ends_with('&'))
    };
    if blocks.iter().all(|block| block[0] == first && block[1..].iter().all(only_borrows)) {
        blocks[1..].iter_mut().for_each(|block| _ = block.remove(0));
    }
    blocks
}

/// Only the last `todo!` stays, as code after one would be unreachable.
fn blind_lines(group: &[Draft]) -> Vec<String> {
    let mut lines = joined(group.iter().map(Draft::blind_lines));
    if group.len() > 1 {
        lines.retain(|it| !it.starts_with("todo!"));
        // Each result has a name of its own, or only the last could be asserted.
        for (line, number) in lines.iter_mut().filter(|it| it.starts_with("let _result =")).zip(1..) {
            *line = line.replacen("_result", &format!("_result_{number}"), 1);
        }
        lines.push("todo!(\"assert what each `_result` is, from the specification\");".into());
    }
    lines
}

/// With the indentation that it is to have.
fn formatted(first: &Draft, name: &str, lines: &[String], formatter: &Formatter) -> (String, String) {
    let scope = &first.place.scope;
    let edition = first.source.crates[scope.krate].edition;
    let is_blind = lines.iter().any(|it| it.starts_with("todo!"));
    let function = first.function(name, lines);
    let shown =
        function.split_inclusive('\n').filter(|line| !(is_blind && line.starts_with("#[should_panic")));
    formatter.function(&String::from_iter(shown), scope, edition)
}
