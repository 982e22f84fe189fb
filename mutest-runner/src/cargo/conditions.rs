//! Evaluates `cfg` predicates for `list`. A run asks the compiler, which also knows what build scripts set.

use super::Workspace;
use crate::error::{Context, Result};
use cargo_metadata::Package;
use quote::ToTokens;
use std::{collections::HashSet, process::Command};
use syn::{Meta, Token, punctuated::Punctuated};

pub struct Conditions {
    /// As rustc prints them, such as `unix` and `target_os="linux"`.
    platform: HashSet<String>,
    /// By member.
    features: Vec<HashSet<String>>,
}

impl Conditions {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let selection = &workspace.selection;
        let output = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
            .arg("--print=cfg")
            .args(selection.target.iter().map(|target| format!("--target={target}")))
            .args(matches!(selection.profile_name(), "release" | "bench").then_some("-O"))
            .output()
            .to("run rustc")?;
        Ok(Self {
            platform: String::from_utf8_lossy(&output.stdout).lines().map(Into::into).collect(),
            features: workspace.members.iter().map(|member| enabled_features(workspace, member)).collect(),
        })
    }

    /// A library is built both with and without `cfg(test)`.
    pub fn hold(&self, package: usize, predicate: &str) -> bool {
        syn::parse_str(predicate)
            .is_ok_and(|meta| [true, false].iter().any(|&test| self.evaluate(&meta, package, test)))
    }

    fn evaluate(&self, predicate: &Meta, package: usize, test: bool) -> bool {
        let name = predicate.path().to_token_stream().to_string();
        match predicate {
            Meta::Path(_) => (test && name == "test") || self.platform.contains(&name),
            Meta::NameValue(pair) => {
                let value = pair.value.to_token_stream().to_string();
                (name == "feature" && self.features[package].contains(value.trim_matches('"')))
                    || self.platform.contains(&format!("{name}={value}"))
            }
            Meta::List(list) => {
                let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
                let Ok(parts) = parts else { return list.tokens.to_string().contains("true") };
                let mut values = parts.iter().map(|part| self.evaluate(part, package, test));
                if name == "all" {
                    values.all(|holds| holds)
                } else {
                    values.any(|holds| holds) == (name == "any")
                }
            }
        }
    }
}

fn enabled_features(workspace: &Workspace, package: &Package) -> HashSet<String> {
    let selection = &workspace.selection;
    if selection.all_features {
        return package.features.keys().cloned().collect();
    }
    let own_prefix = format!("{}/", package.name);
    let asked = selection.feature_names().map(|name| name.trim_start_matches(&own_prefix));
    let dependents = workspace.mutated.iter().flat_map(|&member| &workspace.members[member].dependencies);
    let required =
        dependents.filter(|it| package.name == it.name).flat_map(|it| &it.features).map(String::as_str);
    let mut open: Vec<&str> =
        asked.chain(required).chain((!selection.no_default_features).then_some("default")).collect();
    let mut enabled = HashSet::new();
    while let Some(entry) = open.pop() {
        let name = entry.split('/').next().unwrap_or(entry);
        if let Some(implied) = package.features.get(name).filter(|_| enabled.insert(name.to_owned())) {
            open.extend(implied.iter().map(String::as_str));
        }
    }
    enabled
}
