//! Compiles the switch into the command, which spares most runs a second of their build.

use std::{env, fs, path::PathBuf};

#[path = "src/build/switch/compile.rs"]
mod compile;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_CLI").is_none() {
        return Ok(());
    }
    let variable = |name| env::var(name).expect("cargo sets it for build scripts");
    let (folder, rustc, target) = (PathBuf::from(variable("OUT_DIR")), variable("RUSTC"), variable("TARGET"));
    let is_native = target == variable("HOST");
    let identity = compile::identity(rustc.as_ref(), Some(&*target).filter(|_| !is_native))?;
    println!("cargo::rustc-env=SWITCH_IDENTITY={identity}");
    let library = compile::library(rustc.as_ref(), Some(&*target).filter(|_| !is_native), &folder)?;
    fs::rename(library, folder.join("switch.rlib"))
}
