//! Cargo's own configuration, as far as a build in a copy must know it. Cargo reports what is wrong in it.

use cargo_metadata::cargo_platform::{Cfg, Platform};
use mutest_core::paths::{folder_of, normalize, relative};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};
use tempfile::TempDir;
use toml::{Table, Value};

#[derive(Clone)]
pub struct Configuration {
    /// The one that prevails comes first.
    files: Vec<File>,
    /// Where cargo must start to read them, if not in the current folder, with the copy that holds that folder.
    start: Option<(PathBuf, Arc<TempDir>)>,
}

#[derive(Clone)]
struct File {
    /// Where its relative paths start.
    base: PathBuf,
    table: Table,
}

impl Configuration {
    /// What applies to a cargo that starts in the current folder.
    pub fn load() -> Self {
        Self::seen_from(&env::current_dir().unwrap_or_default())
    }

    /// What applies to a cargo that starts in this folder of a temporary copy.
    pub fn of_copy(folder: PathBuf, copy: TempDir) -> Self {
        Self { files: Self::seen_from(&folder).files, start: Some((folder, copy.into())) }
    }

    /// A cargo that reads this configuration.
    pub fn cargo(&self) -> Command {
        let mut cargo = crate::metadata::cargo();
        if let Some((folder, _)) = &self.start {
            cargo.current_dir(folder);
        }
        cargo
    }

    fn seen_from(here: &Path) -> Self {
        let home =
            env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
        let mut folders: Vec<_> = here.ancestors().map(|folder| folder.join(".cargo")).collect();
        folders.extend(home.map(|home| here.join(home)).filter(|home| !folders.contains(home)));
        Self::of(&folders)
    }

    fn of(folders: &[PathBuf]) -> Self {
        let first = |folder: &PathBuf| {
            ["config", "config.toml"].map(|name| folder.join(name)).into_iter().find(|path| path.is_file())
        };
        let (mut files, mut seen) = (Vec::new(), Vec::new());
        let mut open: Vec<_> = folders.iter().rev().filter_map(first).collect();
        while let Some(path) = open.pop() {
            let table: Table = fs::read_to_string(&path).unwrap_or_default().parse().unwrap_or_default();
            let included = table.get("include").and_then(Value::as_array).into_iter().flatten();
            let included = included.filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
            let included = included.map(|name| normalize(&folder_of(&path).join(name)));
            open.extend(included.filter(|other| !seen.contains(other)));
            files.push(File { base: folder_of(folder_of(&path)).into(), table });
            seen.push(path);
        }
        Self { files, start: None }
    }

    pub fn digest(&self) -> mutest_core::mutant::Digest {
        mutest_core::mutant::Digest::of(self.files.iter().map(|file| format!("{:?}", file.table)))
    }

    /// Every value of a key with the folder where its paths start, the prevailing one first.
    fn values(&self, key: &[&str]) -> Vec<(PathBuf, Value)> {
        let variable = env::var(variable_for(key)).ok();
        let from_variable = variable.map(|text| (env::current_dir().unwrap_or_default(), text.into()));
        let in_file = |file: &File| {
            let value = key[1..].iter().try_fold(file.table.get(key[0])?, Value::get)?;
            Some((file.base.clone(), value.clone()))
        };
        from_variable.into_iter().chain(self.files.iter().filter_map(in_file)).collect()
    }

    /// The names in a table, whichever file holds them.
    fn names(&self, key: &[&str]) -> Vec<String> {
        let tables = self.values(key).into_iter().filter_map(|(_, value)| value.try_into::<Table>().ok());
        let names = tables.flat_map(|table| table.into_iter().map(|(name, _)| name));
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    }

    /// A program such as `rustc-wrapper`, which a variable of that name overrides. An empty one is none.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        let variable = env::var(name.to_uppercase().replace('-', "_")).ok();
        let (base, value) = match variable {
            Some(path) => (env::current_dir().ok()?, path.into()),
            None => self.values(&["build", name]).into_iter().next()?,
        };
        value.as_str().filter(|path| !path.is_empty()).map(|path| program(&base, path))
    }

    pub fn targets(&self) -> Vec<String> {
        self.values(&["build", "target"]).iter().flat_map(|(_, value)| words(value)).collect()
    }

    /// The program and arguments through which cargo starts a test, if any.
    pub fn runner(&self, target: &str, conditions: &[Cfg]) -> Vec<String> {
        let keys = self.target_keys(target, conditions);
        let Some((base, value)) = keys.iter().flat_map(|key| self.values(&["target", key, "runner"])).next()
        else {
            return Vec::new();
        };
        let mut words = words(&value);
        words.iter_mut().take(1).for_each(|name| *name = program(&base, name).display().to_string());
        words
    }

    pub fn rustflags(&self, target: &str, conditions: &[Cfg]) -> Vec<String> {
        if let Ok(encoded) = env::var("CARGO_ENCODED_RUSTFLAGS") {
            return encoded.split_terminator('\x1f').map(Into::into).collect();
        }
        if let Ok(flags) = env::var("RUSTFLAGS") {
            return words(&flags.into());
        }
        let joined = |key: &[&str]| self.values(key).into_iter().rev().flat_map(|(_, value)| words(&value));
        let keys = self.target_keys(target, conditions);
        let own: Vec<_> = keys.iter().flat_map(|key| joined(&["target", key, "rustflags"])).collect();
        if own.is_empty() { joined(&["build", "rustflags"]).collect() } else { own }
    }

    fn target_keys(&self, target: &str, conditions: &[Cfg]) -> Vec<String> {
        let holds = |key: &String| matches!(key.parse(), Ok(Platform::Cfg(it)) if it.matches(conditions));
        [target.into()].into_iter().chain(self.names(&["target"]).into_iter().filter(holds)).collect()
    }

    /// Flags that make `[patch]` and relative `[env]` paths lead to the copy, where they led to the workspace.
    pub fn redirections(&self, workspace: &Path, copy: &Path) -> Vec<String> {
        let is_relative = |name: &String| {
            self.values(&["env", name, "relative"]).first().is_some_and(|(_, it)| it.as_bool() == Some(true))
        };
        let variables = self.names(&["env"]).into_iter().filter(is_relative);
        let mut keys: Vec<_> = variables.map(|name| vec!["env".into(), name, "value".into()]).collect();
        for source in self.names(&["patch"]) {
            let patched = self.names(&["patch", &source]).into_iter();
            keys.extend(patched.map(|name| vec!["patch".into(), source.clone(), name, "path".into()]));
        }
        let redirect = |key: Vec<String>| {
            let key: Vec<_> = key.iter().map(String::as_str).collect();
            let (base, value) = self.values(&key).into_iter().next()?;
            let (written, is_folder) = value.as_str().map(|it| (it, it.is_empty() || it.ends_with('/')))?;
            let path = normalize(&base.join(written));
            let moved = normalize(&copy.join(relative(&path, workspace))).display().to_string();
            let moved = Value::from(moved + if is_folder { "/" } else { "" });
            let key: Vec<_> = key.into_iter().map(|part| Value::from(part).to_string()).collect();
            // A package outside the workspace may itself depend on a member.
            let leads_there = key.len() == 4 || path.starts_with(workspace) || workspace.starts_with(&path);
            leads_there.then(|| format!("--config={}={moved}", key.join(".")))
        };
        keys.into_iter().filter_map(redirect).collect()
    }
}

/// The variable that overrides a key.
pub fn variable_for(key: &[&str]) -> String {
    format!("CARGO_{}", key.join("_").to_uppercase().replace(['-', '.'], "_"))
}

fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Array(words) => words.iter().filter_map(Value::as_str).map(Into::into).collect(),
        text => text.as_str().unwrap_or_default().split_whitespace().map(Into::into).collect(),
    }
}

/// A bare name is sought on the `PATH`.
fn program(base: &Path, name: &str) -> PathBuf {
    if name.contains('/') { base.join(name) } else { name.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The files stand in `.cargo` and in `inner/.cargo`.
    fn configured(files: &[(&str, &str)]) -> (tempfile::TempDir, Configuration) {
        let folder = tempfile::tempdir().unwrap();
        let folders = ["inner/.cargo", ".cargo"].map(|name| folder.path().join(name));
        folders.iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        (folder, Configuration::of(&folders))
    }

    #[test]
    fn a_targets_own_runner_prevails_over_that_of_a_condition_which_holds() {
        let (folder, configuration) = configured(&[
            (".cargo/config", "[target.'cfg(any(unix, x))']\nrunner = ['./wrap', 'a b']"),
            ("inner/.cargo/config.toml", "\u{feff}include = [{ path = 'more.toml' }]\r\n"),
            ("inner/.cargo/more.toml", "include = ['config.toml']\ntarget.own.runner = 'qemu -s'"),
        ]);
        let unix = ["unix".parse().unwrap()];
        assert_eq!(configuration.runner("own", &unix), ["qemu", "-s"]);
        assert_eq!(
            configuration.runner("other", &unix),
            [folder.path().join("./wrap").to_str().unwrap(), "a b"]
        );
        assert!(configuration.runner("other", &[]).is_empty());
    }

    #[test]
    fn patches_and_relative_variables_lead_to_the_copy() {
        let text = "[env]\nROOT = { value = '', relative = true }\nTEXT = 'inner'\n\
            FAR = { value = 'other', relative = true }\n\
            [patch.'https://a.b/c']\ncore.path = 'inner/core'\nfetched.git = 'https://a.b/d'";
        let (folder, configuration) = configured(&[(".cargo/config.toml", text)]);
        assert_eq!(
            configuration.redirections(&folder.path().join("inner"), "/copy/inner".as_ref()),
            [
                r#"--config="env"."ROOT"."value"="/copy/""#,
                r#"--config="patch"."https://a.b/c"."core"."path"="/copy/inner/core""#
            ]
        );
    }
}
