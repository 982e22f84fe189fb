//! All that differs between a merge base and the working tree, in the whole repository.

use super::{
    git::{Commit, DiffEntry, Repository},
    sources::cleaned,
};
use crate::{
    error::{Context, Error, Result},
    process,
    workspace::mirror::WorkspaceCopy,
};
use mutest_core::{paths, system};
use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

/// Longer files are data, of which only the fact that they changed matters.
const LONGEST_TEXT: u64 = 16 << 20;

pub struct Changeset {
    pub commit: Commit,
    pub files: Vec<ChangedFile>,
    pub top: PathBuf,
    root: PathBuf,
    entries: Vec<DiffEntry>,
    /// Holds the changed files as they were.
    earlier: tempfile::TempDir,
}

/// The texts have `\n` line ends and no byte order mark, so that git's conversions change no line.
#[derive(Debug, PartialEq)]
pub struct ChangedFile {
    /// From the workspace root, with `/`, and with `..` for a file outside it.
    pub path: String,
    /// Differs from `path` only if the file was renamed.
    pub old_path: String,
    /// `None` if the file was added.
    pub old_text: Option<String>,
    /// `None` if the file was deleted.
    pub new_text: Option<String>,
}

impl Changeset {
    /// Since the merge base of `revision` and `HEAD`, for the workspace at `root`.
    pub fn since(revision: &str, root: &Path) -> Result<Self> {
        let repository = Repository::open(root)?;
        let commit = repository.merge_base(revision)?;
        let earlier = tempfile::tempdir().context("create a temporary folder")?;
        let entries = repository.diff(&commit, earlier.path())?;
        let top = repository.top;
        let root = if root.starts_with(&top) {
            root.into()
        } else {
            system::canonical(root).context("find the workspace")?
        };
        let name = |path: &Path| paths::relative(&top.join(path), &root);
        let file = |entry: &DiffEntry| {
            Ok(ChangedFile {
                path: name(&entry.path),
                old_path: name(entry.old_path.as_ref().unwrap_or(&entry.path)),
                old_text: entry
                    .old_path
                    .as_ref()
                    .map(|path| text_of(&earlier.path().join(path)))
                    .transpose()?,
                new_text: (!entry.is_deleted).then(|| text_of(&top.join(&entry.path))).transpose()?,
            })
        };
        let files = entries.iter().map(file).collect::<Result<_>>()?;
        Ok(Self { commit, files, top, root, entries, earlier })
    }

    /// Without the base no lost kill and no change of behaviour can be found, so that is never a pass.
    pub fn unusable_base(&self, error: Error) -> Error {
        let message = format!("the base, {}, cannot be judged: {error}", self.commit);
        match error.exit_code() {
            1 => Error::Usage(message),
            4 => Error::Unmutated(message),
            _ => error,
        }
    }

    /// Whether the change adds this file of the workspace.
    pub fn adds(&self, path: &str) -> bool {
        let is_new =
            |file: &ChangedFile| file.path == path && (file.old_text.is_none() || file.old_path != path);
        self.files.iter().any(is_new)
    }

    /// What each changed file held, or `None` if it was added, by its absolute path. Links are left out.
    pub fn earlier_files(&self) -> Result<BTreeMap<PathBuf, Option<Vec<u8>>>> {
        let mut files = BTreeMap::from_iter(self.entries.iter().map(|it| (self.top.join(&it.path), None)));
        for path in self.entries.iter().flat_map(|entry| &entry.old_path) {
            let kept = self.earlier.path().join(path);
            let bytes = (!kept.is_symlink()).then(|| fs::read(kept)).transpose();
            files.insert(
                self.top.join(path),
                bytes.context(format_args!("read the earlier {}", path.display()))?,
            );
        }
        Ok(files)
    }

    /// The edits that turn a copy of the working tree into the base. A path without content is left out.
    pub fn undoing(&self) -> Result<BTreeMap<PathBuf, Option<Vec<u8>>>> {
        let mut files = self.earlier_files()?;
        // A lock file that was not committed still decides which dependencies are at hand.
        files.retain(|path, bytes| bytes.is_some() || !path.ends_with("Cargo.lock"));
        // Cargo refuses a member's folder that has no manifest.
        for folder in self.entries.iter().flat_map(|entry| &entry.added_folder) {
            let folder = self.top.join(folder);
            if !self.root.starts_with(&folder) && !files.contains_key(&folder) {
                files.retain(|path, _| !path.starts_with(&folder));
                files.insert(folder, None);
            }
        }
        Ok(files)
    }

    /// Copies the workspace to `into` with the change undone, and gives the copy's root. So the base has
    /// just what the checkout has: its ignored files, its LFS objects and its sparse folders.
    pub fn export_base(&self, target_directory: &Path, into: &Path) -> Result<PathBuf> {
        let files = self.undoing()?;
        let edits = files.iter().map(|(path, bytes)| (&**path, bytes.as_deref()));
        let root = WorkspaceCopy::sync_edited(&self.root, target_directory, into, edits)?.root;
        for path in self.entries.iter().flat_map(|entry| &entry.old_path) {
            let copy = paths::normalize(&root.join(paths::relative(&self.top.join(path), &self.root)));
            let kept = self.earlier.path().join(path);
            let restored = match fs::read_link(&kept) {
                Ok(target) => process::remove(&copy).and_then(|()| system::link(&target, &copy)),
                Err(_) => {
                    fs::metadata(kept).and_then(|found| fs::set_permissions(&copy, found.permissions()))
                }
            };
            restored.context(format_args!("write the earlier {}", path.display()))?;
        }
        Ok(root)
    }
}

/// A link's text is its target, as it is for git.
fn text_of(path: &Path) -> Result<String> {
    if let Ok(target) = fs::read_link(path) {
        return Ok(target.to_string_lossy().into());
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LONGEST_TEXT).read_to_end(&mut bytes))
        .input_context(format_args!("read {}", path.display()))?;
    Ok(cleaned(&String::from_utf8_lossy(&bytes)))
}
