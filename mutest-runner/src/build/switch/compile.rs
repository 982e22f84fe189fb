//! Compiles the switch alone. The build script shares this file.

use mutest_core::{SWITCH_SOURCES, mutant::Digest};
use std::{
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

pub fn sources_digest() -> Digest {
    Digest::of(SWITCH_SOURCES.iter().map(|(_, text)| text))
}

/// All that decides whether a compiled switch fits a build.
pub fn identity(rustc: &OsStr, target: Option<&str>) -> io::Result<Digest> {
    let version = Command::new(rustc).arg("-vV").output()?.stdout;
    Ok(Digest::of([
        &*version,
        target.unwrap_or_default().as_bytes(),
        sources_digest().to_string().as_bytes(),
    ]))
}

/// Builds it in `folder`, and gives the library's path.
pub fn library(rustc: &OsStr, target: Option<&str>, folder: &Path) -> io::Result<PathBuf> {
    with_flags(rustc, target, folder, &[]).map(|()| folder.join("lib__mutest.rlib"))
}

pub fn with_flags(rustc: &OsStr, target: Option<&str>, folder: &Path, flags: &[&str]) -> io::Result<()> {
    for (name, text) in SWITCH_SOURCES {
        let file = folder.join("switch").join(name);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, text)?;
    }
    let output = Command::new(rustc)
        .current_dir(folder)
        .args([
            "switch/mod.rs",
            "--crate-name=__mutest",
            "--crate-type=rlib",
            "--edition=2024",
            "--cfg=mutest_command",
        ])
        .args(["-Copt-level=2", "-Ccodegen-units=1", "--cap-lints=allow"])
        .args(target.map(|target| format!("--target={target}")))
        .args(flags)
        .output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    Ok(())
}
