//! An earlier manifest, with what the present tests need added to it.

use toml::{Table, Value};

/// `None` if either is not TOML.
pub fn merge(old: &str, new: &str) -> Option<String> {
    let (mut old, new): (Table, Table) = (old.parse().ok()?, new.parse().ok()?);
    for key in ["test", "bench"] {
        old.remove(key);
        old.extend(new.get(key).map(|targets| (key.to_owned(), targets.clone())));
    }
    dependencies(&mut old, &new);
    for (platform, new) in entries(&new, "target") {
        dependencies(table(table(&mut old, "target")?, platform)?, new.as_table()?);
    }
    // A flag or a test target may name a new feature, which switches nothing on in the old code.
    for (feature, _) in entries(&new, "features") {
        if !entries(&old, "dependencies").any(|(name, _)| name == feature) {
            table(&mut old, "features")?.entry(feature).or_insert(Value::Array(Vec::new()));
        }
    }
    if let Some(new) = new.get("workspace") {
        add_missing(old.entry("workspace").or_insert(Table::new().into()), new);
    }
    toml::to_string(&old).ok()
}

/// The old code keeps its own dependencies, since changing one may be the very fix.
fn dependencies(old: &mut Table, new: &Table) {
    let is_new =
        |(name, _): &(&String, &Value)| !entries(old, "dependencies").any(|(other, _)| other == *name);
    let added =
        entries(new, "dependencies").filter(is_new).filter(|(_, source)| source.get("optional").is_none());
    let for_tests = added.chain(entries(new, "dev-dependencies"));
    let for_tests: Table = for_tests.map(|(name, source)| (name.clone(), source.clone())).collect();
    if let Some(old) = table(old, "dev-dependencies").filter(|_| !for_tests.is_empty()) {
        old.extend(for_tests);
    }
    // A virtual manifest may not even hold an empty table of them.
    old.retain(|key, value| key != "dev-dependencies" || value.as_table().is_none_or(|it| !it.is_empty()));
}

/// Adds a workspace's new members, and the new entries that they may inherit.
fn add_missing(old: &mut Value, new: &Value) {
    let (Some(old), Some(new)) = (old.as_table_mut(), new.as_table()) else { return };
    for (key, new) in new.iter().filter(|(key, _)| *key != "resolver") {
        match (old.entry(key).or_insert(new.clone()), new) {
            (Value::Array(old), Value::Array(new)) => {
                let added: Vec<_> = new.iter().filter(|member| !old.contains(member)).cloned().collect();
                old.extend(added);
            }
            (Value::Table(old), Value::Table(new)) => {
                new.iter().for_each(|(key, value)| _ = old.entry(key).or_insert(value.clone()));
            }
            _ => {}
        }
    }
}

fn entries<'a>(of: &'a Table, key: &str) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    of.get(key).and_then(Value::as_table).into_iter().flatten()
}

fn table<'a>(of: &'a mut Table, key: &str) -> Option<&'a mut Table> {
    of.entry(key).or_insert(Table::new().into()).as_table_mut()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn production_keeps_its_dependencies_and_tests_get_theirs() {
        let old = "dependencies = { a = '1', gone = '1' }\nworkspace.members = ['x']";
        let new = "dependencies = { a = '2', b = '1' }\ndev-dependencies.c = '1'\nfeatures.f = ['b/x']\n\
                   test = [{ name = 't' }]\nworkspace = { members = ['x', 'y'], dependencies.d = '1' }";
        let expected = "dependencies = { a = '1', gone = '1' }\ndev-dependencies = { b = '1', c = '1' }\n\
                        features.f = []\ntest = [{ name = 't' }]\n\
                        workspace = { members = ['x', 'y'], dependencies.d = '1' }";
        assert_eq!(merge(old, new).unwrap().parse::<Table>(), expected.parse());
    }

    #[test]
    fn a_virtual_manifest_stays_virtual() {
        assert_eq!(merge("[workspace]", "[workspace]").unwrap().trim(), "[workspace]");
    }
}
