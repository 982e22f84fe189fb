//! The options that make a program quicker to build and to start.

use mutest_core::rustc::Arguments;
use std::process::Command;

/// Done here and not in the profile, which build scripts can see.
pub fn leave_out_debuginfo(command: &mut Command, arguments: &Arguments) {
    command.arg("-Cdebuginfo=0");
    // macOS refuses to load some dynamic libraries once they are stripped, procedural macros among them.
    let is_loaded =
        arguments.values("--crate-type").any(|kind| matches!(kind, "proc-macro" | "dylib" | "cdylib"));
    if !is_loaded && arguments.codegen("strip").is_none() {
        command.arg("-Cstrip=debuginfo");
    }
}

/// An incremental build has 256 by default. With these, the first takes a tenth less and the next about as long.
pub fn limit_codegen_units(command: &mut Command, arguments: &Arguments) {
    if arguments.codegen("incremental").is_some() && arguments.codegen("codegen-units").is_none() {
        command.arg("-Ccodegen-units=48");
    }
}

/// A program at a fixed address needs no relocation, which is up to a third of a short run.
pub fn fix_address(command: &mut Command, arguments: &Arguments) {
    if cfg!(all(target_os = "linux", target_env = "gnu")) && is_plainly_linked_program(arguments) {
        command.arg("-Clink-arg=-no-pie");
    }
}

/// Whoever has chosen how to link may have a linker or a runtime that needs the position to be free.
fn is_plainly_linked_program(arguments: &Arguments) -> bool {
    let is_choice = |(name, value): (&str, &str)| match &*name.replace('_', "-") {
        "link-arg" => !value.starts_with("-fuse-ld="),
        "target-feature" => value.contains("crt-static"),
        name => name.contains("link") || ["relocation-model", "prefer-dynamic"].contains(&name),
    };
    let is_program = arguments.has("--test") || arguments.values("--crate-type").eq(["bin"]);
    let is_usual = ["--target", "-Z"].iter().all(|option| arguments.values(option).next().is_none());
    is_program && is_usual && !arguments.codegen_options().any(is_choice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_program_for_which_nobody_chose_how_to_link_gets_a_fixed_address() {
        for (line, expected) in [
            ("--test -C debuginfo=2", true),
            ("--crate-type bin -Clink-arg=-fuse-ld=mold -Ctarget-feature=+avx2", true),
            ("--crate-type lib", false),
            ("--crate-type bin --crate-type cdylib", false),
            ("--test -C linker=zig", false),
            ("--test -Clink-arg=-fuse-ld=mold -Clink_arg=-pie", false),
            ("--test -C prefer-dynamic", false),
            ("--test -C target-feature=+crt-static", false),
            ("--test --target aarch64-linux-android", false),
            ("--test -Zsanitizer=memory", false),
        ] {
            let arguments = Arguments::read(line.split(' ').map(Into::into)).unwrap();
            assert_eq!(is_plainly_linked_program(&arguments), expected, "{line}");
        }
    }
}
