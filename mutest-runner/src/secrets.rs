//! Keeps the values of variables that could be secrets out of all that mutest prints and stores.

use parking_lot::RwLock;
use regex_lite::Regex;
use std::{collections::BTreeSet, env, fs, net::SocketAddr, ops::Range, path::Path, sync::LazyLock};

const MASK: &str = "[secret]";
/// Masking a shorter value would hide much else, and show the value by what is missing.
const SHORTEST_SECRET: usize = 4;
/// A value may be shown cut short, so a run of so many of a secret's bytes is masked too.
const SHORTEST_PART: usize = 8;
/// A value of this length with both letters and digits could be a token, whatever its name.
const SHORTEST_TOKEN: usize = 12;
const SECRET_NAMES: [&str; 13] = [
    "SECRET",
    "TOKEN",
    "PASS",
    "KEY",
    "CREDENTIAL",
    "AUTH",
    "PRIVATE",
    "COOKIE",
    "SALT",
    "SIGNATURE",
    "DSN",
    "WEBHOOK",
    "_PWD",
];
/// Their values look like tokens, and are what messages are about.
const PUBLIC_NAMES: [&str; 14] = [
    "SHA",
    "COMMIT",
    "_REF",
    "BRANCH",
    "VERSION",
    "TARGET",
    "HOST",
    "FLAGS",
    "AUTHOR_",
    "CARGO_PKG_",
    "MUTEST_",
    "RUST",
    "LANG",
    "TERM",
];

static SECRETS: LazyLock<RwLock<Secrets>> = LazyLock::new(|| {
    let mut secrets = Secrets::default();
    for (name, value) in env::vars_os() {
        secrets.learn(&name.to_string_lossy(), &value.to_string_lossy());
    }
    RwLock::new(secrets)
});

/// For a variable that tests get, and that mutest itself does not have.
pub fn learn(name: &str, value: &str) {
    SECRETS.write().learn(name, value);
}

/// Tests may load variables from a `.env` file in their folder or above it.
pub fn learn_dotenv_files(folder: &Path) {
    // A quoted value may span lines, and any other ends at a comment. A crate for this would join users' builds.
    let pairs = Regex::new(r#"(?m)(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(.*?)(?:[ \t]#.*)?$)"#)
        .expect("it is valid");
    for text in folder.ancestors().flat_map(|folder| fs::read_to_string(folder.join(".env"))) {
        for pair in pairs.captures_iter(&text.replace("\r\n", "\n")) {
            let value = (2..=4).find_map(|group| pair.get(group)).map_or("", |value| value.as_str());
            learn(&pair[1], value.trim());
        }
    }
}

/// Masks whole secrets.
pub fn mask(text: &str) -> String {
    masked(text, &SECRETS.read().wholes_in(text.as_bytes()))
}

/// Also masks parts of secrets, for text that holds a test's values.
pub fn mask_parts(text: &str) -> String {
    masked(text, &SECRETS.read().parts_in(text.as_bytes()))
}

pub fn has_part(bytes: &[u8]) -> bool {
    !SECRETS.read().parts_in(bytes).is_empty()
}

#[derive(Default)]
struct Secrets {
    wholes: BTreeSet<String>,
    parts: BTreeSet<[u8; SHORTEST_PART]>,
}

impl Secrets {
    fn learn(&mut self, name: &str, value: &str) {
        let secret = secret_in(&name.to_uppercase(), value).filter(|it| it.len() >= SHORTEST_SECRET);
        let Some(secret) = secret else { return };
        let quoted = format!("{secret:?}");
        for form in [secret, &quoted[1..quoted.len() - 1]] {
            self.wholes.insert(form.into());
            self.parts.extend(form.as_bytes().array_windows().copied());
        }
    }

    fn wholes_in(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for secret in &self.wholes {
            let windows = bytes.windows(secret.len()).enumerate();
            found.extend(
                windows.filter(|(_, it)| *it == secret.as_bytes()).map(|(at, _)| at..at + secret.len()),
            );
        }
        found
    }

    fn parts_in(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let parts = bytes.array_windows().enumerate().filter(|(_, window)| self.parts.contains(*window));
        parts.map(|(at, _)| at..at + SHORTEST_PART).chain(self.wholes_in(bytes)).collect()
    }
}

fn masked(text: &str, secrets: &[Range<usize>]) -> String {
    let mut is_hidden = vec![false; text.len()];
    for secret in secrets {
        is_hidden[secret.clone()].fill(true);
    }
    let mut masked = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        if !is_hidden[at] {
            masked.push(character);
        } else if !masked.ends_with(MASK) {
            masked += MASK;
        }
    }
    masked
}

/// The part of a variable's value that could be a secret.
fn secret_in<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    if let Some(password) = password_of_url(value) {
        return Some(password);
    }
    let is_place = value.parse::<SocketAddr>().is_ok() || env::split_paths(value).any(|it| is_real_path(&it));
    let is_switch = ["true", "false", "none"].contains(&&*value.to_lowercase());
    if is_place || is_switch {
        return None;
    }
    if has_any(&SECRET_NAMES) && !name.contains("AUTHOR_") && !name.ends_with("AUTHORS") {
        return Some(value);
    }
    let looks_like_token = value.len() >= SHORTEST_TOKEN
        && value.contains(|it: char| it.is_ascii_digit())
        && value.contains(char::is_alphabetic)
        && !value.contains([' ', ':']);
    (looks_like_token && !has_any(&PUBLIC_NAMES)).then_some(value)
}

fn password_of_url(value: &str) -> Option<&str> {
    let (user_and_password, _) = value.split_once("://")?.1.rsplit_once('@')?;
    Some(user_and_password.split_once(':').map_or(user_and_password, |(_, password)| password))
}

/// A token in base 64 may start with a slash, but names no folder.
fn is_real_path(path: &Path) -> bool {
    path.is_absolute() && path.ancestors().any(|folder| folder.parent().is_some() && folder.exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_known_by_its_name_its_place_in_a_url_or_its_looks() {
        let temporary = env::temp_dir().join("agent.123456789");
        for (name, value, expected) in [
            ("DEPLOY_TOKEN", "swordfish", Some("swordfish")),
            ("DATABASE_URL", "postgres://ann:p@ss@db/shop", Some("p@ss")),
            ("STRIPE", "sk_live_4eC39HqLyjWD", Some("sk_live_4eC39HqLyjWD")),
            ("SSH_AUTH_SOCK", temporary.to_str().unwrap(), None),
            ("GITHUB_SHA", "7d8b52a7d8b52a7d8b52a", None),
            ("APP_ENV", "production", None),
            ("USE_AUTH", "true", None),
        ] {
            assert_eq!(secret_in(name, value), expected, "{name}");
        }
    }

    #[test]
    fn a_dotenv_file_may_have_comments_and_values_of_several_lines() {
        let folder = tempfile::tempdir().unwrap();
        let text = "\u{feff}DB_PASS=hunt3r2 # staging\r\nnot a pair\r\nexport SIGN_KEY=\"MIIfakeLine1\r\nMIIfakeLine2\"\r\n";
        fs::write(folder.path().join(".env"), text).unwrap();
        learn_dotenv_files(&folder.path().join("member"));
        assert_eq!(mask_parts("hunt3r2 and MIIfakeLine2"), "[secret] and [secret]");
    }

    #[test]
    fn a_secret_is_masked_whole_escaped_and_cut_short() {
        let mut secrets = Secrets::default();
        secrets.learn("api_key", "é\"0123456789");
        let (plain, quoted) = ("a é\"0123456789 b 01234567", r#""é\"012345…" 0123"#);
        assert_eq!(masked(plain, &secrets.wholes_in(plain.as_bytes())), "a [secret] b 01234567");
        assert_eq!(masked(quoted, &secrets.parts_in(quoted.as_bytes())), r#""[secret]…" 0123"#);
    }
}
