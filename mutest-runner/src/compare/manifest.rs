//! Which changes to a manifest or a lock file can change what the production code does.

use crate::change::ChangedFile;
use toml::{Table, Value};

/// An added dependency does nothing until code names it, and that code has then changed too.
pub fn changes_the_code(file: &ChangedFile) -> bool {
    let (Some(old), Some(new)) = (&file.old_text, &file.new_text) else { return false };
    let [old, new] = [old, new].map(|text| text.parse::<Table>().unwrap_or_default());
    if file.path.ends_with(".lock") {
        let [old, new] = [&old, &new].map(fetched_packages);
        return old.iter().any(|was| !new.contains(was) && new.iter().any(|now| now[0] == was[0]));
    }
    differ(&old, &new)
}

fn fetched_packages(lock: &Table) -> Vec<[&Value; 3]> {
    let packages = lock.get("package").and_then(Value::as_array).into_iter().flatten();
    packages.filter_map(|it| Some([it.get("name")?, it.get("version")?, it.get("source")?])).collect()
}

fn differ(old: &Table, new: &Table) -> bool {
    let part =
        |table: &Table, key: &str| table.get(key).and_then(Value::as_table).cloned().unwrap_or_default();
    let has_other_entry = |key: &str| {
        part(old, key).iter().any(|(name, was)| part(new, key).get(name).is_some_and(|now| now != was))
    };
    ["dependencies", "build-dependencies", "features"].into_iter().any(has_other_entry)
        || ["patch", "replace", "profile"].into_iter().any(|key| old.get(key) != new.get(key))
        || part(old, "features").get("default") != part(new, "features").get("default")
        || part(old, "package").get("edition") != part(new, "package").get("edition")
        || (old.contains_key("workspace") && differ(&part(old, "workspace"), &part(new, "workspace")))
        || part(old, "target")
            .keys()
            .any(|it| differ(&part(&part(old, "target"), it), &part(&part(new, "target"), it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_present_code_is_built_with_counts() {
        let counts = |old: &str, new: &str| {
            let (path, old_path) = ("Cargo.toml".into(), "Cargo.toml".into());
            changes_the_code(&ChangedFile {
                path,
                old_path,
                old_text: Some(old.into()),
                new_text: Some(new.into()),
            })
        };
        assert!(counts("dependencies.a = '1'", "dependencies.a = '2'"));
        assert!(counts("workspace.dependencies.a = '1'", "workspace.dependencies.a = '2'"));
        assert!(counts("target.x.dependencies.a = '1'", "target.x.dependencies.a = '2'"));
        assert!(counts("", "features.default = ['a']"));
        assert!(!counts("dependencies.a = '1'", "dependencies = { a = '1', b = '1' }"));
        assert!(!counts("dev-dependencies.a = '1'", "dev-dependencies.a = '2'"));
    }
}
