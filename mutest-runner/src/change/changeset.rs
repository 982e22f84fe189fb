//! All that differs between a merge base and the working tree, in the whole repository.

use super::{
    git::{Commit, DiffEntry, Repository},
    sources::cleaned,
};
use crate::{
    error::{Context, Error, Result},
    process,
    workspace::{self, Workspace, manifest_at, mirror::WorkspaceCopy},
};
use mutest_core::{paths, system};
use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};
use toml::{Table, Value};

/// Longer files are data, of which only the fact that they changed matters.
const LONGEST_TEXT: u64 = 16 << 20;

pub struct Changeset {
    pub commit: Commit,
    pub files: Vec<ChangedFile>,
    pub top: PathBuf,
    root: PathBuf,
    /// Differs from `root` if the change moves the workspace's manifest.
    old_root: PathBuf,
    entries: Vec<DiffEntry>,
    /// Holds the changed files as they were.
    earlier: tempfile::TempDir,
}

/// The texts have `\n` line ends and no byte order mark, so that git's conversions change no line.
#[derive(Clone, Debug, PartialEq)]
pub struct ChangedFile {
    /// From the workspace root, with `/`, and with `..` for a file outside it.
    pub path: String,
    /// From the root that the workspace had. Differs from `path` only if the file or that root has moved.
    pub old_path: String,
    /// `None` if the file was added.
    pub old_text: Option<String>,
    /// `None` if the file was deleted.
    pub new_text: Option<String>,
}

impl Changeset {
    /// Since the merge base of `revision` and `HEAD`.
    pub fn since(revision: &str, workspace: &Workspace) -> Result<Self> {
        let mut changeset = Self::at(revision, &workspace.root)?;
        // Git names a file by where it lies, and the compiler by the link through which it gets there.
        let (linked, modules) = (workspace.linked_modules(), workspace.index.texts());
        let aliases = Vec::from_iter(linked.iter().filter_map(|(name, real)| {
            let file = changeset.files.iter().find(|file| file.path == *real)?;
            Some(ChangedFile { path: name.clone(), old_path: name.clone(), ..file.clone() })
        }));
        let is_only_linked =
            |path: &String| linked.values().any(|it| it == path) && !modules.contains_key(path);
        changeset.files.retain(|file| !is_only_linked(&file.path));
        changeset.files.retain(|file| aliases.iter().all(|alias| alias.path != file.path));
        changeset.files.extend(aliases);
        Ok(changeset)
    }

    /// For the workspace at `root`.
    pub(super) fn at(revision: &str, root: &Path) -> Result<Self> {
        let repository = Repository::open(root)?;
        let commit = repository.merge_base(revision)?;
        let earlier = tempfile::tempdir().context("create a temporary folder")?;
        let entries = repository.diff(&commit, earlier.path())?;
        let top = repository.top.clone();
        let root = if root.starts_with(&top) {
            root.into()
        } else {
            system::canonical(root).context("find the workspace")?
        };
        let name = |path: &Path| paths::relative(&top.join(path), &root);
        let old_root = former_root(&entries, &top, &root, earlier.path()).unwrap_or_else(|| root.clone());
        let old_name = |path: &Path| paths::relative(&top.join(path), &old_root);
        let file = |entry: &DiffEntry| {
            Ok(ChangedFile {
                path: name(&entry.path),
                old_path: entry.old_path.as_deref().map_or_else(|| name(&entry.path), old_name),
                old_text: entry
                    .old_path
                    .as_ref()
                    .map(|path| text_of(&earlier.path().join(path)))
                    .transpose()?,
                new_text: (!entry.is_deleted).then(|| text_of(&top.join(&entry.path))).transpose()?,
            })
        };
        let mut files = entries.iter().map(file).collect::<Result<Vec<_>>>()?;
        if old_root != root {
            // Code that stays where it is has another name from the new root.
            for path in repository.rust_files(&old_root)? {
                if top.join(&path).is_file() && entries.iter().all(|entry| entry.path != path) {
                    let text = Some(text_of(&top.join(&path))?);
                    let (path, old_path) = (name(&path), old_name(&path));
                    files.push(ChangedFile { path, old_path, old_text: text.clone(), new_text: text });
                }
            }
        }
        Ok(Self { commit, files, top, root, old_root, entries, earlier })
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

    /// What a file of the base is now called.
    pub fn present_name(&self, old_path: String) -> String {
        let file = self.files.iter().find(|file| file.old_path == old_path && file.old_text.is_some());
        file.map_or(old_path, |file| file.path.clone())
    }

    /// Any file in `.cargo` may be included by the configuration, but for that of cargo-mutants.
    pub fn touches_cargo_configuration(&self) -> bool {
        let mut paths = self.entries.iter().flat_map(|entry| entry.old_path.iter().chain([&entry.path]));
        paths.any(|path| path.iter().any(|name| name == ".cargo") && !path.ends_with("mutants.toml"))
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
            if !self.old_root.starts_with(&folder) && !files.contains_key(&folder) {
                files.retain(|path, _| !path.starts_with(&folder));
                files.insert(folder, None);
            }
        }
        if let Some(manifest @ None) = files.get_mut(&self.old_root.join("Cargo.toml")) {
            *manifest = self.manifest_for_older_members()?.map(String::into_bytes);
        }
        Ok(files)
    }

    /// A new workspace may join packages that stood alone. They still have a base, which needs a root.
    fn manifest_for_older_members(&self) -> Result<Option<String>> {
        let manifest = self.root.join("Cargo.toml");
        let former_folder = |path: &Path| {
            let entry = self.entries.iter().find(|entry| self.top.join(&entry.path) == path);
            let old = entry.map_or(Some(path.into()), |it| Some(self.top.join(it.old_path.as_ref()?)))?;
            Some(paths::relative(paths::folder_of(&old), &self.root))
        };
        let packages = workspace::metadata(Some(&manifest))?.packages;
        let members =
            Vec::from_iter(packages.iter().filter_map(|it| former_folder(it.manifest_path.as_ref())));
        let Some(Value::Table(mut table)) = manifest_at(&manifest).remove("workspace") else {
            return Ok(None);
        };
        if members.is_empty() {
            return Ok(None);
        }
        table.remove("default-members");
        table.insert("members".into(), members.into());
        Ok(Some(Table::from_iter([("workspace".into(), table.into())]).to_string()))
    }

    /// Copies the workspace to `into` with the change undone, and gives the copy's root. So the base has
    /// just what the checkout has: its ignored files, its LFS objects and its sparse folders.
    pub fn export_base(&self, target_directory: &Path, into: &Path) -> Result<PathBuf> {
        let files = self.undoing()?;
        let edits = files.iter().map(|(path, bytes)| (&**path, bytes.as_deref()));
        let root = WorkspaceCopy::sync_edited(&self.old_root, target_directory, into, edits)?.root;
        for path in self.entries.iter().flat_map(|entry| &entry.old_path) {
            let copy = paths::normalize(&root.join(paths::relative(&self.top.join(path), &self.old_root)));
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

/// If the root's manifest is new, the folder that it came from, or that of the one workspace that it replaces.
fn former_root(entries: &[DiffEntry], top: &Path, root: &Path, earlier: &Path) -> Option<PathBuf> {
    let own = entries.iter().find(|entry| top.join(&entry.path) == root.join("Cargo.toml"))?;
    let is_replaced_root = |path: &&PathBuf| {
        let is_root_in = |folder: &Path| manifest_at(&folder.join(path)).contains_key("workspace");
        path.ends_with("Cargo.toml") && is_root_in(earlier) && !is_root_in(top)
    };
    let replaced = Vec::from_iter(entries.iter().flat_map(|entry| &entry.old_path).filter(is_replaced_root));
    let manifest = match (&own.old_path, &replaced[..]) {
        (Some(only), _) | (None, &[only]) => top.join(only),
        _ => return None,
    };
    manifest.ends_with("Cargo.toml").then(|| paths::folder_of(&manifest).into())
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
