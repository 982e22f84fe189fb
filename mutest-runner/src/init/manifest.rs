//! Edits to `Cargo.toml` that leave every other line as it was.

use super::line_end;
use crate::{
    error::{Error, Result},
    reading,
};
use cargo_metadata::{Edition, Package, Target};
use diffy::{DiffOptions, Line};
use std::path::{Path, PathBuf};
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, value};

pub struct TomlFile {
    path: PathBuf,
    saved: String,
    pub document: DocumentMut,
}

impl TomlFile {
    /// A missing file is an empty one.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, reading::text_or_empty(path)?)
    }

    fn parse(path: &Path, saved: String) -> Result<Self> {
        let document = with_line_feeds(&saved)
            .parse()
            .map_err(|error| Error::Usage(format!("{}: {error}", path.display())))?;
        Ok(Self { path: path.into(), saved, document })
    }

    /// The path and the new text, if it was edited. It keeps its byte order mark and its line ends.
    pub fn changed(&self) -> Option<(PathBuf, String)> {
        let (before, after) = (with_line_feeds(&self.saved), self.document.to_string());
        if before.parse::<toml::Table>().ok() == after.parse().ok() {
            return None;
        }
        let body = self.saved.trim_start_matches('\u{feff}');
        let mut saved_lines = body.split_inclusive('\n');
        let mut text = self.saved[..self.saved.len() - body.len()].to_owned();
        let whole = DiffOptions::new().set_context_len(before.len()).create_patch(&before, &after);
        for line in whole.hunks().iter().flat_map(|hunk| hunk.lines()) {
            match line {
                Line::Context(_) => text.extend(saved_lines.next()),
                Line::Delete(_) => _ = saved_lines.next(),
                Line::Insert(line) => text += &line.replace('\n', line_end(body)),
            }
        }
        Some((self.path.clone(), text))
    }

    /// Adds the dev-dependency, unless tests can already use the crate.
    pub fn depend(&mut self, source: impl FnOnce() -> Result<InlineTable>) -> Result<()> {
        let is_old_spelling = self.document.contains_key("dev_dependencies");
        let for_tests = if is_old_spelling { "dev_dependencies" } else { "dev-dependencies" };
        let entry = |table| self.document.get(table).and_then(|table| table.get("mutest"));
        let normal = entry("dependencies");
        let is_optional = normal.and_then(|it| it.get("optional")?.as_bool()) == Some(true);
        if entry(for_tests).is_some() || normal.is_some() && !is_optional {
            return Ok(());
        }
        // Cargo wants one source for both kinds of dependency.
        let same = normal.and_then(|it| it.clone().into_table().ok()).map(Table::into_inline_table);
        let mut source = same.map_or_else(source, Ok)?;
        source.remove("optional");
        source.fmt();
        self.table(for_tests)["mutest"] = value(source);
        Ok(())
    }

    /// Sets `harness = false`, and says whether it was set already.
    pub fn disable_harness(&mut self, package: &Package, target: &Target) -> bool {
        if !target.is_bin() {
            return self.table("lib").as_table_like_mut().is_some_and(disable);
        }
        // In this edition, declaring one binary stops cargo from finding the others.
        let has_others = package.targets.iter().filter(|target| target.is_bin()).count() > 1;
        if package.edition == Edition::E2015 && has_others && !self.document.contains_key("bin") {
            self.table("package")["autobins"] = value(true);
        }
        let folder = package.manifest_path.with_file_name("");
        self.binary(&target.name, target.src_path.strip_prefix(folder).unwrap_or(&target.src_path).as_str())
    }

    fn binary(&mut self, name: &str, path: &str) -> bool {
        let binaries = self.document.entry("bin").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
        let is_it = |&index: &usize| binaries[index].get("name").and_then(Item::as_str) == Some(name);
        if let Some(index) = (0..).take_while(|&index| binaries.get(index).is_some()).find(is_it) {
            return binaries[index].as_table_like_mut().is_some_and(disable);
        }
        let mut new = InlineTable::from_iter([("name", name), ("path", path)]);
        disable(&mut new);
        match binaries {
            Item::ArrayOfTables(tables) => tables.push(new.into_table()),
            inline => inline.as_array_mut().into_iter().for_each(|array| array.push(new.clone())),
        }
        false
    }

    fn table(&mut self, name: &str) -> &mut Item {
        self.document.entry(name).or_insert(Item::Table(Table::new()))
    }
}

fn disable(target: &mut dyn TableLike) -> bool {
    let harness = target.entry("harness").or_insert(value(true));
    let was_disabled = harness.as_bool() == Some(false);
    if let Some(harness) = harness.as_value_mut() {
        let comments = harness.decor().clone();
        *harness = false.into();
        *harness.decor_mut() = comments;
    }
    was_disabled
}

fn with_line_feeds(saved: &str) -> String {
    saved.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(saved: &str) -> Option<String> {
        let mut file = TomlFile::parse(Path::new("Cargo.toml"), saved.into()).unwrap();
        file.binary("b", "b.rs");
        file.depend(|| Ok(InlineTable::from_iter([("path", "m")]))).unwrap();
        file.changed().map(|(_, text)| text)
    }

    #[test]
    fn only_the_needed_lines_change() {
        for (before, after) in [
            (
                "\u{feff}# top\r\n[dev-dependencies]\r\nx   = '1' # é\n",
                "\u{feff}# top\r\n[dev-dependencies]\r\nx   = '1' # é\nmutest = { path = \"m\" }\r\n\r\n\
                 [[bin]]\r\nname = \"b\"\r\npath = \"b.rs\"\r\nharness = false\r\n",
            ),
            (
                "[[bin]]\nname = 'b'\nharness = true # why\n\
                 [dependencies]\nmutest = { git = 'g', optional = true }",
                "[[bin]]\nname = 'b'\nharness = false # why\n\
                 [dependencies]\nmutest = { git = 'g', optional = true }\n\n\
                 [dev-dependencies]\nmutest = { git = 'g' }\n",
            ),
        ] {
            assert_eq!(edited(before).unwrap(), after);
            assert_eq!(edited(after), None);
        }
    }
}
