//! nextest's setup scripts, which run once before the tests and may give them variables.

use super::{
    FILE,
    filterset::{Filterset, Subject},
    texts_in,
};
use crate::{
    error::{Context, Result},
    output,
    process::{Cancellation, run_script},
    secrets,
};
use serde::Deserialize;
use std::{collections::BTreeMap, fs, path::Path, process::Command};
use toml::{Spanned, Value};

pub type Variables = BTreeMap<String, String>;

#[derive(Deserialize)]
pub struct Definition {
    command: Spanned<Value>,
}

pub struct Script {
    name: String,
    /// Where the file defines it.
    pub(super) place: usize,
    pub(super) words: Vec<String>,
    relative_to: Option<String>,
    variables: Variables,
    tests: Filterset,
}

impl Script {
    pub(super) fn new(
        name: &str,
        Definition { command }: &Definition,
        tests: Filterset,
    ) -> Result<Self, String> {
        let field = |key| command.get_ref().get(key);
        let words = match field("command-line").unwrap_or(command.get_ref()) {
            Value::String(line) => {
                shell_words::split(line).map_err(|error| format!("the script `{name}`: {error}"))?
            }
            list => texts_in(list).into_iter().map(String::from).collect(),
        };
        if words.is_empty() {
            return Err(format!("the script `{name}` has no command"));
        }
        Ok(Self {
            name: name.into(),
            place: command.span().start,
            words,
            relative_to: field("relative-to").and_then(Value::as_str).map(String::from),
            variables: field("env").and_then(|table| table.clone().try_into().ok()).unwrap_or_default(),
            tests,
        })
    }

    pub fn is_for(&self, test: Subject) -> bool {
        self.tests.holds(test)
    }

    /// Runs it in a copy of the workspace that is built in `build`. Gives the variables that it exports.
    pub fn run(
        &self,
        copy: &Path,
        build: &Path,
        given: &Variables,
        cancellation: &Cancellation,
    ) -> Result<Variables> {
        let program = match self.relative_to.as_deref() {
            Some("target") => build.join(&self.words[0]),
            Some("workspace-root") => copy.join(&self.words[0]),
            _ if self.words[0].contains('/') => copy.join(&self.words[0]),
            _ => self.words[0].clone().into(),
        };
        let name = format!("the setup script `{}` of {FILE}", self.name);
        let exports = tempfile::NamedTempFile::new().context("create a temporary file")?.into_temp_path();
        let mut command = Command::new(program);
        command.args(&self.words[1..]).current_dir(copy).envs(given).envs(&self.variables);
        command.env("NEXTEST", "1").env("NEXTEST_ENV", &exports).env("NEXTEST_WORKSPACE_ROOT", copy);
        output::log(format_args!("to run {name}"));
        run_script(command, &name, cancellation)?;
        let text = fs::read_to_string(&exports).input_context(format_args!("read what {name} exports"))?;
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        let pairs = pairs.inspect(|(name, value)| secrets::learn(name, value));
        Ok(pairs.map(|(name, value)| (name.into(), value.into())).collect())
    }
}
