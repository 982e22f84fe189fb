//! Which changes to the settings make a run easier to pass.

use super::exemptions::line_of;
use crate::{
    change::ChangedFile,
    gate::{FindingKind::Exemption, GateFinding},
    settings::FILE_NAME,
};
use mutest_core::mutant::Operator;
use std::collections::BTreeSet;
use toml::{Table, Value};

const PEER_FILE: &str = ".cargo/mutants.toml";
/// They change no verdict. Any other key counts, so that a new setting is not overlooked.
const NEUTRAL: [&str; 9] =
    ["out", "jobs", "slots", "serial", "seed", "isolation", "format", "formats", "incremental"];
/// Lists that name what is judged. The others name what is not.
const INCLUSIVE: [&str; 6] =
    ["operators", "function", "examine_globs", "examine_re", "features", "allow_noise"];
/// Those among them that mean everything while they are empty.
const ALL_IF_EMPTY: [&str; 3] = ["function", "examine_globs", "examine_re"];
/// Switches that are stricter when off, which they are unless set.
const OFF_IS_STRICT: [&str; 2] = ["opt_in", "no_default_features"];
/// Switches that are stricter when on, but off unless set. The others are on unless set.
const ON_IS_STRICT: [&str; 2] = ["all_features", "rebuild"];

/// A package's file shadows the root's, whose texts before and after stand in where the package has none.
pub fn loosened(file: &ChangedFile, [old_root, new_root]: [Option<&str>; 2]) -> Vec<GateFinding> {
    let table = |path: &str, own: &Option<String>, root: Option<&str>| -> Table {
        let is_settings = path == PEER_FILE || path.rsplit('/').next() == Some(FILE_NAME);
        let text = own.as_deref().or(root.filter(|_| path != PEER_FILE));
        text.filter(|_| is_settings).and_then(|text| text.parse().ok()).unwrap_or_default()
    };
    // A file that moves applies to another package, so its earlier text says nothing of this one.
    let old_text = file.old_text.clone().filter(|_| file.old_path == file.path);
    let (old, new) = (table(&file.path, &old_text, old_root), table(&file.path, &file.new_text, new_root));
    let shadows = old_text.is_none() && old_root.is_some() && file.path != PEER_FILE;
    let keys: BTreeSet<_> =
        old.keys().chain(new.keys()).filter(|key| !NEUTRAL.contains(&key.as_str())).collect();
    let finding = |key: &String| {
        let text = loosening(key, old.get(key), new.get(key))?;
        let text = if shadows { format!("shadows the root's {FILE_NAME}, and so {text}") } else { text };
        let source = file.new_text.as_deref().unwrap_or_default();
        let line = source.lines().position(|line| line.split(['=', ' ']).next() == Some(key));
        let line = line.map_or_else(|| line_of(source, key), |index| index as u32 + 1);
        let above = source.lines().take(line as usize - 1).last().and_then(|line| line.strip_prefix('#'));
        Some(GateFinding {
            reason: above.map(|it| it.trim().into()),
            ..GateFinding::at(Exemption, &file.path, line, text)
        })
    };
    keys.into_iter().filter_map(finding).collect()
}

fn loosening(key: &str, old: Option<&Value>, new: Option<&Value>) -> Option<String> {
    let number = |value: Option<&Value>| value?.as_float().or(value?.as_integer().map(|it| it as f64));
    let shown = |value: Option<&Value>| value.map_or("its default".into(), Value::to_string);
    let changes = format!("changes `{key}` from {} to {}", shown(old), shown(new));
    match new.or(old).filter(|_| old != new)? {
        Value::Array(_) => {
            let (old, new) = (list(key, old), list(key, new));
            let only = |these: &BTreeSet<_>, others| {
                let names: Vec<_> = these.difference(others).map(|name| format!("`{name}`")).collect();
                (!names.is_empty()).then(|| names.join(", "))
            };
            if ALL_IF_EMPTY.contains(&key) && new.is_empty() {
                None
            } else if ALL_IF_EMPTY.contains(&key) && old.is_empty() {
                Some(format!("limits `{key}` to {}", only(&new, &old)?))
            } else if INCLUSIVE.contains(&key) {
                Some(format!("drops {} from `{key}`", only(&old, &new)?))
            } else {
                Some(format!("adds {} to `{key}`", only(&new, &old)?))
            }
        }
        Value::Boolean(_) => {
            let is_strict = |value: Option<&Value>| match value.and_then(Value::as_bool) {
                Some(is_on) => is_on != OFF_IS_STRICT.contains(&key),
                None => !ON_IS_STRICT.contains(&key),
            };
            (is_strict(old) && !is_strict(new)).then_some(changes)
        }
        _ if key == "break" => (number(new) < number(old)).then_some(changes),
        // A limit that is too tight turns survivors into kills, and one that is too wide hides what they waste.
        _ => new.map(|_| changes),
    }
}

fn list(key: &str, value: Option<&Value>) -> BTreeSet<String> {
    match value.and_then(Value::as_array) {
        Some(values) => {
            values.iter().map(|it| it.as_str().map_or_else(|| it.to_string(), Into::into)).collect()
        }
        None if key == "operators" => {
            let defaults: Vec<Operator> = crate::settings::Settings::default().operators;
            defaults.iter().map(ToString::to_string).collect()
        }
        None => BTreeSet::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(path: &str, old: &str, new: &str) -> Vec<String> {
        let [old_text, new_text] = [old, new].map(|text| Some(text.to_owned()));
        let file = ChangedFile { path: path.into(), old_path: path.into(), old_text, new_text };
        loosened(&file, [None; 2]).into_iter().map(|finding| finding.text).collect()
    }

    #[test]
    fn a_file_that_shadows_the_roots_or_stops_doing_so_is_compared_with_it() {
        let count = |old: Option<&str>, new: Option<&str>| {
            let (path, [old_text, new_text]) = ("a/mutest.toml", [old, new].map(|it| it.map(Into::into)));
            let file = ChangedFile { path: path.into(), old_path: path.into(), old_text, new_text };
            loosened(&file, [Some("break = 80"); 2]).len()
        };
        assert_eq!([count(None, Some("")), count(Some("break = 90"), None)], [1, 1]);
        assert_eq!([count(None, Some("break = 80")), count(Some("break = 70"), None)], [0, 0]);
    }

    #[test]
    fn each_looser_setting_is_named_and_its_reverse_is_not() {
        for (old, new, cause) in [
            ("exclude = ['a']", "exclude = ['a', 'b']", "adds `b` to `exclude`"),
            ("", "exclude_tests = ['t']", "adds `t` to `exclude_tests`"),
            ("", "exclude_function = ['f']", "adds `f` to `exclude_function`"),
            ("", "function = ['f']", "limits `function` to `f`"),
            ("", "skip_calls = ['f']", "`skip_calls`"),
            ("", "writable = ['x']", "`writable`"),
            ("", "operators = ['body']", "`comparison`"),
            ("operators = ['body', 'logic']", "operators = ['body']", "drops `logic` from `operators`"),
            ("break = 80", "break = 79.5", "`break` from 80 to 79.5"),
            ("break = 80", "", "`break` from 80 to its default"),
            ("", "timeout = 0.1", "`timeout`"),
            ("", "memory = 8", "`memory`"),
            ("", "confine = false", "`confine`"),
            ("doctests = true", "doctests = false", "`doctests`"),
            ("", "opt_in = true", "`opt_in`"),
        ] {
            assert!(found("member/mutest.toml", old, new).concat().contains(cause), "{new}");
            assert_eq!(found("mutest.toml", new, old), [""; 0], "{new}");
        }
        assert_eq!(found(PEER_FILE, "", "exclude_re = ['f']"), ["adds `f` to `exclude_re`"]);
        assert_eq!(found("mutest.toml", "jobs = 1", "# Why.\njobs = 2\nconfine = true"), [""; 0]);
        assert_eq!(found("other.toml", "", "exclude = ['a']"), [""; 0]);
    }
}
