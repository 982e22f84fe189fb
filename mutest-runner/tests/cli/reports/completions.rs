//! `completions`, tried in bash beside a completer of cargo's own.

use crate::support::{Outcome, Project};

const PRESS_TAB: &str = r#"
_cargo() { COMPREPLY=(from-cargo); }
complete -F _cargo cargo
source ./script.bash
source ./script.bash
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
[[ $(complete -p cargo) =~ -F\ ([^ ]+) ]]
"${BASH_REMATCH[1]}" cargo "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
echo "${COMPREPLY[*]}"
"#;

#[test]
fn bash_completes_cargo_mutest_and_leaves_the_rest_to_cargo() {
    let project = Project::empty();
    project.write("script.bash", project.mutest(&["completions", "bash"]).exits(0).stdout);
    for (line, completed) in [
        ("cargo mutest sug", "suggest"),
        ("cargo +stable mutest gate --sin", "--since"),
        ("cargo mutest completions fi", "fish"),
        ("cargo test --wor", "from-cargo"),
    ] {
        let mut bash = project.command("bash");
        let answer = Outcome::of(bash.args(["-c", PRESS_TAB, "bash"]).args(line.split(' '))).exits(0);
        assert_eq!(answer.stdout.trim(), completed, "{line}");
    }
}

#[test]
fn every_shell_has_a_script_and_an_unknown_one_is_refused() {
    let project = Project::empty();
    for (shell, binding) in [
        ("zsh", "#compdef cargo-mutest"),
        ("fish", "complete -c cargo "),
        ("powershell", "'cargo;mutest;gate'"),
    ] {
        project.mutest(&["completions", shell]).exits(0).says(binding).says("allow-exemptions");
    }
    project.mutest(&["completions", "tcsh"]).exits(1).says("bash");
}
