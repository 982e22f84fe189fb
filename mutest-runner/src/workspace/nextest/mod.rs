//! `.config/nextest.toml`: which tests run, which of them run alone, and what must run before them.

mod filterset;
mod script;
#[cfg(test)]
mod tests;

pub use filterset::Subject;
pub use script::{Script, Variables};

use super::Workspace;
use crate::error::{Context, Error, Result};
use cargo_metadata::{Package, cargo_platform::Platform};
use filterset::Filterset;
use script::Definition;
use serde::Deserialize;
use std::{collections::BTreeMap, env, fs};
use toml::Value;

const FILE: &str = ".config/nextest.toml";

pub struct Nextest {
    filter: Filterset,
    /// The tests that may not run beside any number of others.
    serial: Filterset,
    /// In the order in which they run.
    pub scripts: Vec<Script>,
    pub has_limits: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct File {
    profile: BTreeMap<String, Profile>,
    test_groups: BTreeMap<String, BTreeMap<String, Value>>,
    scripts: Scripts,
    /// Where older versions have them.
    script: BTreeMap<String, Definition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scripts {
    setup: BTreeMap<String, Definition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Profile {
    inherits: Option<String>,
    default_filter: Option<String>,
    test_threads: Option<Value>,
    overrides: Vec<Rule>,
    scripts: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Rule {
    filter: Option<String>,
    platform: Option<Value>,
    default_filter: Option<String>,
    test_group: Option<String>,
    threads_required: Option<Value>,
    setup: Option<Value>,
}

/// What the file is read for.
struct Situation<'a> {
    profile: &'a str,
    /// Those of nextest's command line.
    filters: &'a [String],
    members: &'a [Package],
    is_platform: &'a dyn Fn(&Platform) -> bool,
}

impl Nextest {
    /// `None` if the project tells nextest nothing.
    pub fn load(workspace: &Workspace) -> Result<Option<Self>> {
        let (path, arguments) = (workspace.root.join(FILE), &workspace.peer_config.arguments);
        let text = match path.exists() {
            true => fs::read_to_string(path).input_context(format_args!("read {FILE}"))?,
            false if arguments.nextest_filters.is_empty() => return Ok(None),
            false => String::new(),
        };
        let profile = arguments.nextest_profile.clone().or(env::var("NEXTEST_PROFILE").ok());
        let conditions = workspace.toolchain.conditions(&workspace.selection)?;
        let target = &workspace.toolchain.targets(&workspace.selection)[0];
        let situation = Situation {
            profile: profile.as_deref().unwrap_or("default"),
            filters: &arguments.nextest_filters,
            members: &workspace.members,
            is_platform: &|platform| platform.matches(target, &conditions),
        };
        Self::parse(&text, &situation).map(Some).map_err(|problem| Error::Usage(format!("{FILE}: {problem}")))
    }

    fn parse(text: &str, situation: &Situation) -> Result<Self, String> {
        let file: File = toml::from_str(text).map_err(|error| error.to_string())?;
        let profiles = file.lineage(situation.profile)?;
        let applies = |rule: &&Rule| rule.platform.as_ref().is_none_or(|spec| situation.holds(spec));
        let overrides = Vec::from_iter(profiles.iter().flat_map(|it| &it.overrides).filter(applies));
        let parse = |text: Option<&String>, default: &Filterset| match text {
            Some(text) => Filterset::parse(text, situation.members, default),
            None => Ok(Filterset::Constant(true)),
        };
        let defaults =
            overrides.iter().map(|it| &it.default_filter).chain(profiles.iter().map(|it| &it.default_filter));
        let default = parse(defaults.flatten().next(), &Filterset::Constant(true))?;
        let tests_of = |rule: &Rule| parse(rule.filter.as_ref(), &default);

        // The first rule that gives a test a group decides, so the set is built from the last.
        let mut serial = Filterset::Constant(false);
        for rule in overrides.iter().rev() {
            let Some(group) = &rule.test_group else { continue };
            serial = match file.test_groups.get(group).and_then(|group| group.get("max-threads")) {
                Some(Value::Integer(_)) => Filterset::Any(vec![tests_of(rule)?, serial]),
                _ => Filterset::All(vec![Filterset::Not(tests_of(rule)?.into()), serial]),
            };
        }
        for rule in overrides.iter().filter(|rule| matches!(rule.threads_required, Some(Value::String(_)))) {
            serial = Filterset::Any(vec![tests_of(rule)?, serial]);
        }
        if profiles.iter().find_map(|it| it.test_threads.as_ref()) == Some(&Value::Integer(1)) {
            serial = Filterset::Constant(true);
        }

        let mut scripts = Vec::new();
        for (name, definition) in file.scripts.setup.iter().chain(&file.script) {
            let rules = profiles.iter().flat_map(|it| &it.scripts).filter(applies);
            let rules = rules.filter(|rule| rule.setup.iter().flat_map(texts_in).any(|it| it == name));
            let tests = Filterset::Any(rules.map(tests_of).collect::<Result<_, _>>()?);
            scripts.push(Script::new(name, definition, tests)?);
        }
        scripts.sort_by_key(|script| script.place);

        let given = situation.filters.iter().map(|text| parse(Some(text), &default));
        let given = Filterset::Any(given.collect::<Result<_, _>>()?);
        let filter =
            if situation.filters.is_empty() { default } else { Filterset::All(vec![given, default]) };
        Ok(Self { filter, has_limits: !matches!(serial, Filterset::Constant(false)), serial, scripts })
    }

    pub fn runs(&self, test: Subject) -> bool {
        self.filter.holds(test)
    }

    pub fn is_serial(&self, test: Subject) -> bool {
        self.serial.holds(test)
    }
}

impl File {
    /// The profile, and then each that it inherits from.
    fn lineage(&self, name: &str) -> Result<Vec<&Profile>, String> {
        if name != "default" && !self.profile.contains_key(name) {
            return Err(format!("there is no profile `{name}`"));
        }
        let mut names = vec![name];
        while let Some(profile) = self.profile.get(names[names.len() - 1]) {
            match profile.inherits.as_deref().unwrap_or("default") {
                parent if names.contains(&parent) => break,
                parent => names.push(parent),
            }
        }
        Ok(names.into_iter().filter_map(|name| self.profile.get(name)).collect())
    }
}

impl Situation<'_> {
    /// The tests run on this machine, so its host and its target are taken to be one.
    fn holds(&self, platform: &Value) -> bool {
        texts_in(platform).iter().all(|spec| spec.parse().is_ok_and(|platform| (self.is_platform)(&platform)))
    }
}

/// Of a text, or of a list or a table of texts.
fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(values) => values.iter().filter_map(Value::as_str).collect(),
        Value::Table(values) => values.values().filter_map(Value::as_str).collect(),
        value => Vec::from_iter(value.as_str()),
    }
}
