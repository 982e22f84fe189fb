//! Provides the switch as a library that a crate can link.

mod compile;

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    ffi::OsStr,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

/// The name by which instrumented code knows it.
pub const CRATE: &str = "__mutest";
/// In the build directory.
pub const FOLDER: &str = "switch";
const PREBUILT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/switch.rlib"));

/// Ends each instrumented file. Cargo does not know of the switch, so a new one must change the sources.
pub fn stamp() -> String {
    format!("\n// {}\n", compile::sources_digest())
}

/// Puts it in a folder of its own, where rustc and rustdoc also find it for the crates downstream.
pub fn provide(rustc: &OsStr, target: Option<&str>, libraries: &Path) -> io::Result<PathBuf> {
    let identity = compile::identity(rustc, target)?.to_string();
    let library = libraries.join(format!("lib{CRATE}-{identity}.rlib"));
    if !library.exists() {
        let folder = tempfile::tempdir_in(libraries)?;
        let made = if identity == env!("SWITCH_IDENTITY") {
            let copy = folder.path().join("prebuilt");
            fs::write(&copy, PREBUILT)?;
            copy
        } else {
            compile::library(rustc, target, folder.path())?
        };
        // Of two compilers that race here, the first one's library must stay.
        fs::hard_link(made, &library).or_else(|error| if library.exists() { Ok(()) } else { Err(error) })?;
    }
    Ok(library)
}

/// As a static and as a dynamic library from one compilation, so that the compiler can choose as it does for std.
pub fn provide_shared(rustc: &OsStr, target: Option<&str>, libraries: &Path) -> io::Result<[PathBuf; 2]> {
    let suffix = format!("-{}-shared", compile::identity(rustc, target)?);
    // It is empty until both are whole.
    let done = File::options()
        .create(true)
        .write(true)
        .truncate(false)
        .open(libraries.join(format!("done{suffix}")))?;
    done.lock()?;
    if done.metadata()?.len() == 0 {
        let flags = [
            "--crate-type=dylib",
            "-Cprefer-dynamic",
            "-Cmetadata=shared",
            &format!("-Cextra-filename={suffix}"),
        ];
        compile::with_flags(rustc, target, libraries, &flags)?;
        done.set_len(1)?;
    }
    Ok([format!("lib{CRATE}{suffix}.rlib"), format!("{DLL_PREFIX}{CRATE}{suffix}{DLL_SUFFIX}")]
        .map(|name| libraries.join(name)))
}
