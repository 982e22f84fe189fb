//! Writes to `mutest-accepted.toml`, keeping what people have written there.

use crate::{
    error::{Context, Result},
    policy::accepted::{Acceptance, FILE_NAME, VERSION, invalid, parse, read},
    process, user_files,
};
use std::path::Path;
use toml_edit::{DocumentMut, Item, Table, value};

/// Adds the entries to the file, each in place of any with its id.
pub fn record(entries: &[Acceptance], workspace_root: &Path) -> Result<()> {
    // The file itself is replaced, so its folder carries the lock.
    let folder = process::open_for_locking(workspace_root).context("open the workspace")?;
    folder.lock().context("lock the workspace")?;
    let text = entries.iter().try_fold(read(workspace_root)?, |text, entry| entry.added_to(&text))?;
    user_files::replace_all(&[(workspace_root.join(FILE_NAME), text)])
}

impl Acceptance {
    fn added_to(&self, text: &str) -> Result<String> {
        let known = parse(text)?.iter().position(|entry| entry.id == self.id);
        let mut document: DocumentMut = text.parse().map_err(invalid)?;
        document.entry("version").or_insert(value(i64::from(VERSION)));
        let list = &mut document["accepted"];
        let mut tables = std::mem::take(list).into_array_of_tables().unwrap_or_default();
        let index = known.unwrap_or_else(|| {
            tables.push(Table::new());
            tables.len() - 1
        });
        let table = tables.get_mut(index).ok_or_else(|| invalid("`accepted` is not a list of tables"))?;
        table["id"] = value(self.id.to_string());
        table["file"] = value(&self.file);
        table["function"] = value(&self.function);
        table["function_tokens"] = value(self.function_tokens.to_string());
        table["mutant"] = value(&self.mutant);
        table["reason"] = value(&self.reason);
        table.remove("fingerprint");
        if let Some(fingerprint) = &self.fingerprint {
            let line = toml::Value::try_from(fingerprint).map_err(invalid)?.to_string();
            table["fingerprint"] = line.parse().map_err(invalid)?;
        }
        *list = Item::ArrayOfTables(tables);
        let edited = document.to_string();
        Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mutest_core::mutant::Digest;

    const STORED: &str = include_str!("../policy/fixtures/accepted-1.toml");

    #[test]
    fn recording_keeps_comments_and_replaces_an_entry_with_the_same_id() {
        let stored = parse(STORED).unwrap().remove(0);
        assert_eq!(stored.added_to("").unwrap(), STORED.replace("# Reviewed in March.\n", ""));
        assert_eq!(stored.added_to(STORED).unwrap(), STORED);
        let reason = "\"\"\"\n[[accepted]]\n\u{1b}合計 \\";
        let other = Acceptance { id: Digest::of(["other"]), reason: reason.into(), ..stored };
        let text = other.added_to(STORED).unwrap();
        assert!(text.starts_with(STORED), "{text}");
        assert_eq!(parse(&text).unwrap()[1].reason, reason);
    }
}
