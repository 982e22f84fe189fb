//! The target directory, as the user's tools and tests expect to find it.

use super::Workspace;
use crate::{
    error::{Context, Result},
    reading,
};
use mutest_core::system::{canonical, link};
use std::{env, fs, io, path::Path};

const TAG_FILE: &str = "CACHEDIR.TAG";
const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n\
    # This file is a cache directory tag created by cargo-mutest.\n\
    # For information about cache directory tags see https://bford.info/cachedir/\n";

impl Workspace {
    /// Backup tools pass over a folder with the tag. Cargo writes it only into a folder that it makes itself.
    pub fn tag_target_directory(&self) {
        let folder = &self.target_directory;
        if reading::entries(folder).all(|entry| entry.file_name().to_string_lossy().starts_with("mutest")) {
            _ = fs::create_dir_all(folder).and_then(|()| fs::write(folder.join(TAG_FILE), TAG));
        }
    }

    /// Lets a test of the copy find in its target directory what was built in `build`, and build more there.
    pub fn link_build_output(&self, copy: &Path, build: &Path) -> Result<()> {
        let Ok(inside) = self.usual_target.strip_prefix(&self.root) else { return Ok(()) };
        let stand_in = copy.join(inside);
        let fill = || {
            let existing = stand_in.ancestors().find(|folder| folder.exists()).unwrap_or(copy);
            if stand_in == copy || !canonical(existing)?.starts_with(canonical(copy)?) {
                return Ok(());
            }
            fs::create_dir_all(&stand_in)?;
            fs::write(stand_in.join(TAG_FILE), TAG)?;
            for entry in fs::read_dir(build).into_iter().flatten() {
                let built = entry?.path();
                let place = stand_in.join(built.file_name().unwrap_or_default());
                // The copy itself may stand in `package`.
                if built.is_dir() && !built.ends_with("package") && place.symlink_metadata().is_err() {
                    link(&built, &place)?;
                }
            }
            io::Result::Ok(())
        };
        fill().context(format_args!("link the build into {}", stand_in.display()))
    }

    /// What leads a test, or a cargo that it starts, to `build` where no link can.
    pub fn target_variables<'a>(&self, build: &'a Path) -> Vec<(&'static str, &'a Path)> {
        let is_named =
            ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"].iter().any(|it| env::var_os(it).is_some());
        let mut variables = Vec::new();
        if is_named || !self.usual_target.starts_with(&self.root) {
            variables.push(("CARGO_TARGET_DIR", build));
        }
        if self.has_separate_build {
            variables.push(("CARGO_BUILD_BUILD_DIR", build));
        }
        variables
    }
}

/// Has cargo build in this folder. A cargo that a build script starts would inherit variables, and wait for its lock.
pub fn arguments(build: &Path) -> [String; 2] {
    let folder = toml::Value::from(&*build.to_string_lossy());
    [format!("--target-dir={}", build.display()), format!("--config=build.build-dir={folder}")]
}
