//! `completions`: a script with which a shell completes `cargo mutest …`.

use super::arguments::Arguments;
use crate::{error::Result, output};
use clap::{Command, CommandFactory};
use clap_complete::Shell;

/// Bash has one completer for each program, and cargo's own calls none for a subcommand.
const BASH_WRAPPER: &str = r#"
if ! complete -p cargo &>/dev/null && declare -F _completion_loader >/dev/null; then
    _completion_loader cargo || true
fi
if [[ $(complete -p cargo 2>/dev/null) =~ -F\ ([^ ]+) && ${BASH_REMATCH[1]} != _cargo_with_mutest ]]; then
    _cargo_without_mutest=${BASH_REMATCH[1]}
fi

_cargo_with_mutest() {
    local at=1
    [[ ${COMP_WORDS[1]} == +* ]] && at=2
    if [[ ${COMP_WORDS[at]} == mutest ]] && ((COMP_CWORD > at)); then
        local words=("${COMP_WORDS[@]:at}") word=$((COMP_CWORD - at))
        local COMP_WORDS=("${words[@]}") COMP_CWORD=$word
        _mutest mutest "$2" "$3"
    elif [[ -n ${_cargo_without_mutest-} ]]; then
        "$_cargo_without_mutest" "$@"
    fi
}
complete -F _cargo_with_mutest -o bashdefault -o default cargo
"#;

pub fn completions(shell: Shell) -> Result<()> {
    let mutest = Arguments::command().name("mutest");
    output::data(&match shell {
        Shell::Bash => script(shell, mutest, "mutest") + BASH_WRAPPER,
        // Cargo's completer for zsh calls the function `_cargo-mutest`.
        Shell::Zsh => script(shell, mutest, "cargo-mutest"),
        _ => {
            let cargo = Command::new("cargo").disable_help_flag(true).disable_help_subcommand(true);
            script(shell, cargo.subcommand(mutest), "cargo")
        }
    })
}

fn script(shell: Shell, mut command: Command, program: &str) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, program, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
