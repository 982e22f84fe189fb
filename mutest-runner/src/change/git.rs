//! Reads a git repository. Its working tree, index, objects and stash are never written.

use crate::{
    error::{Context, Error, Result},
    process::{path_of, set_modified},
    workspace::mirror::is_build_output,
};
use mutest_core::system::is_like_windows;
use std::{
    collections::HashSet,
    fmt,
    fs::{self, File},
    io::{Seek, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

const SUBMODULE_MODE: &str = "160000";
/// An LFS object is never downloaded, so git writes out its pointer.
const WITHOUT_LFS: [&str; 3] = ["filter.lfs.smudge=", "filter.lfs.process=", "filter.lfs.required=false"];

pub(crate) struct Repository {
    /// The top of the working tree.
    pub top: PathBuf,
}

/// A file that differs from a commit. Its paths start at the top of the repository.
pub(super) struct DiffEntry {
    pub path: PathBuf,
    /// `None` if it was added.
    pub old_path: Option<PathBuf>,
    pub is_deleted: bool,
    /// The outermost folder around it that the commit does not have.
    pub added_folder: Option<PathBuf>,
}

/// A full object name, which is safe to pass to git.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Commit(String);

impl fmt::Display for Commit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0[..10])
    }
}

impl Repository {
    pub fn open(folder: &Path) -> Result<Self> {
        let answer = output(git(folder).args(["rev-parse", "--show-prefix"])).map_err(|error| {
            Error::Usage(format!("{} is not in a usable git repository: {error}", folder.display()))
        })?;
        let prefix = path_of(answer.strip_suffix(b"\n").unwrap_or(&answer));
        // Git resolves links, and the paths must be spelled as cargo spells them.
        if let Some(top) = folder.ancestors().nth(prefix.iter().count()).filter(|_| folder.ends_with(prefix))
        {
            return Ok(Self { top: top.into() });
        }
        let answer = output(git(folder).args(["rev-parse", "--show-toplevel"]))?;
        Ok(Self { top: path_of(answer.strip_suffix(b"\n").unwrap_or(&answer)).into() })
    }

    /// The branch that changes are usually made against.
    pub fn default_branch(&self) -> &'static str {
        let names = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];
        names.into_iter().find(|name| self.merge_base(name).is_ok()).unwrap_or("HEAD")
    }

    /// The last commit that `revision` and `HEAD` have in common. A merge that is under way counts as made.
    pub fn merge_base(&self, revision: &str) -> Result<Commit> {
        let name = revision.escape_debug();
        let Some(head) = self.commit("HEAD") else {
            return Err(Error::Usage(format!("nothing is committed yet, so `{name}` names no commit")));
        };
        let commit = self.commit(revision);
        let merged = self.commit("MERGE_HEAD").unwrap_or_else(|| head.clone());
        let base = commit.as_ref().and_then(|it| self.line(&["merge-base", &it.0, &head.0, &merged.0]));
        base.map(Commit).ok_or_else(|| {
            let problem = match commit {
                None => format!("unknown revision `{name}`"),
                Some(_) => format!("`{name}` and HEAD have no commit in common"),
            };
            let is_shallow = self.line(&["rev-parse", "--is-shallow-repository"]).as_deref() == Some("true");
            // A plain fetch gets no other branch into a single-branch clone.
            let source = self.fetch_arguments(revision).filter(|_| commit.is_none());
            let remedy = if is_shallow {
                format!(
                    "This is a shallow clone. Get its history with `git fetch --unshallow{}`, \
                     or set `fetch-depth: 0` on actions/checkout.",
                    source.map(|it| format!(" {it}")).unwrap_or_default()
                )
            } else if let Some(source) = source {
                format!("If the remote has that branch, get it with `git fetch {source}`.")
            } else if commit.is_none() && self.commit(&format!("origin/{revision}")).is_some() {
                format!("Did you mean `origin/{name}`?")
            } else {
                "Name a branch, tag or commit of this history, such as `origin/main`; \
                 `git fetch` gets a missing one."
                    .into()
            };
            Error::Usage(format!("{problem}. {remedy}"))
        })
    }

    /// What makes `git fetch` create this revision, if it has the form `REMOTE/BRANCH`.
    fn fetch_arguments(&self, revision: &str) -> Option<String> {
        let name = revision.split(['~', '^']).next()?;
        let (remote, branch) = name.split_once('/')?;
        let is_plain = name.chars().all(|it| it.is_alphanumeric() || "/-_.".contains(it));
        let is_remote = self.line(&["remote"])?.lines().any(|it| it == remote);
        (is_plain && is_remote).then(|| format!("{remote} {branch}:refs/remotes/{name}"))
    }

    /// How the working tree differs from `commit`, with untracked files and submodules.
    /// What the changed files held is written out below `earlier`, and no other object is read.
    pub(super) fn diff(&self, commit: &Commit, earlier: &Path) -> Result<Vec<DiffEntry>> {
        let listing = self.raw_diff(commit)?;
        let mut fields = listing.split(|&byte| byte == 0);
        let (mut entries, mut in_submodules, mut old_objects) = (Vec::new(), Vec::new(), Vec::new());
        while let (Some(header), Some(old_path)) = (fields.next(), fields.next()) {
            let header = String::from_utf8_lossy(header);
            let [old_mode, new_mode, old_object, _, status] = header[1..].split(' ').collect::<Vec<_>>()[..]
            else {
                return Err(Error::Internal(format!("git described a change as `{header}`")));
            };
            let path =
                path_of(if status.starts_with('R') { fields.next().unwrap_or(old_path) } else { old_path });
            if [old_mode, new_mode].contains(&SUBMODULE_MODE) {
                let old_commit = (old_mode == SUBMODULE_MODE).then_some(old_object);
                in_submodules.extend(self.submodule_diff(path_of(old_path), path, old_commit, earlier)?);
                continue;
            }
            if self.top.join(path).symlink_metadata().is_err() && self.is_outside_sparse_checkout(path)? {
                continue;
            }
            if status != "A" {
                old_objects
                    .extend([format!("{old_mode} {old_object}\t").as_bytes(), old_path, b"\0"].concat());
            }
            let old_path = (status != "A").then(|| path_of(old_path).into());
            entries.push(DiffEntry {
                path: path.into(),
                old_path,
                is_deleted: status == "D",
                added_folder: None,
            });
        }
        self.write_out(&old_objects, earlier)?;
        for path in entries.iter().flat_map(|entry| &entry.old_path) {
            self.resolve_lfs_pointer(&earlier.join(path));
        }
        entries.extend(in_submodules);
        self.find_added_folders(commit, &mut entries)?;
        Ok(entries)
    }

    fn raw_diff(&self, commit: &Commit) -> Result<Vec<u8>> {
        let index = ScratchIndex::new()?;
        if let Some(own) = self.line(&["rev-parse", "--git-path", "index"]) {
            index.start_from(&self.top.join(own)).context("copy git's index")?;
        }
        // With untracked files in the index, git also finds the renames that were never staged.
        // Their entries record no size or time, so git reads the files and never the object named here.
        let entry = |path: &PathBuf| {
            [b"100644 ", commit.0.as_bytes(), b"\t", path.as_os_str().as_encoded_bytes(), b"\0"].concat()
        };
        index.add(&self.top, &Vec::from_iter(self.untracked()?.iter().flat_map(entry)))?;
        let diff = |renames| {
            let options =
                ["--raw", "-z", "--no-abbrev", "--no-ext-diff", "--ignore-submodules=none", renames];
            output(index.git(&self.top).arg("diff").args(options).args([&commit.0, "--"]))
        };
        // Finding renames reads objects that a partial clone may lack.
        diff("--find-renames").or_else(|_| diff("--no-renames"))
    }

    fn submodule_diff(
        &self,
        old_path: &Path,
        path: &Path,
        old_commit: Option<&str>,
        earlier: &Path,
    ) -> Result<Vec<DiffEntry>> {
        let inner = Self { top: self.top.join(path) };
        let missing = || {
            Error::Usage(format!(
                "the submodule {} has changed, and its earlier commit is not here. \
                 Get it with `git submodule update --init` and `git fetch --unshallow` in it",
                old_path.display()
            ))
        };
        if !inner.top.join(".git").exists() {
            // No build can rest on one that is gone, or that is not checked out.
            return Ok(Vec::new());
        }
        let commit = match old_commit {
            Some(object) => inner.commit(object),
            None => inner.line(&["hash-object", "-t", "tree", "--stdin"]).map(Commit),
        };
        let from_top = |entry: DiffEntry| DiffEntry {
            path: path.join(entry.path),
            old_path: entry.old_path.map(|old| path.join(old)),
            added_folder: entry.added_folder.map(|folder| path.join(folder)),
            ..entry
        };
        Ok(inner.diff(&commit.ok_or_else(missing)?, &earlier.join(path))?.into_iter().map(from_top).collect())
    }

    fn is_outside_sparse_checkout(&self, path: &Path) -> Result<bool> {
        if self.line(&["config", "--bool", "core.sparseCheckout"]).as_deref() != Some("true") {
            return Ok(false);
        }
        let question = input(&[path.as_os_str().as_encoded_bytes(), b"\0"].concat())?;
        let inside = output(git(&self.top).args(["sparse-checkout", "check-rules", "-z"]).stdin(question));
        Ok(inside.is_ok_and(|inside| inside.is_empty()))
    }

    /// As a checkout would, with its line ends.
    fn write_out(&self, index_entries: &[u8], folder: &Path) -> Result<()> {
        if index_entries.is_empty() {
            return Ok(());
        }
        let index = ScratchIndex::new()?;
        index.add(&self.top, index_entries)?;
        let mut command = index.git(&self.top);
        let links = is_like_windows().then_some("core.symlinks=false");
        for setting in WITHOUT_LFS.into_iter().chain(["core.sparseCheckout=false"]).chain(links) {
            command.args(["-c", setting]);
        }
        output(command.args(["checkout-index", "--all", "--force", "--prefix"]).arg(folder.join("")))
            .map(drop)
    }

    /// It stays a pointer unless its object is here.
    fn resolve_lfs_pointer(&self, file: &Path) -> Option<()> {
        const LONGEST_POINTER: u64 = 1024;
        file.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= LONGEST_POINTER)?;
        let pointer = fs::read_to_string(file).ok().filter(|it| it.starts_with("version https://git-lfs"))?;
        let name = pointer.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
        name.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(())?;
        let store = self.top.join(self.line(&["rev-parse", "--git-common-dir"])?).join("lfs/objects");
        fs::write(file, fs::read(store.join(name.get(..2)?).join(name.get(2..4)?).join(name)).ok()?).ok()
    }

    fn find_added_folders(&self, commit: &Commit, entries: &mut [DiffEntry]) -> Result<()> {
        let listing = output(git(&self.top).args(["ls-tree", "-r", "-d", "-z", "--name-only", &commit.0]))?;
        let known: HashSet<_> = listing.split(|&byte| byte == 0).map(path_of).collect();
        let is_in_submodule = |path: &Path| known.contains(path) && self.top.join(path).join(".git").exists();
        for entry in entries.iter_mut().filter(|entry| entry.old_path.as_ref() != Some(&entry.path)) {
            let folders = Vec::from_iter(entry.path.ancestors().skip(1).filter(|it| *it != Path::new("")));
            if !folders.iter().any(|folder| is_in_submodule(folder)) {
                entry.added_folder = folders.into_iter().rfind(|it| !known.contains(it)).map(Into::into);
            }
        }
        Ok(())
    }

    /// Those in this folder that git tracks.
    pub(super) fn rust_files(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let listing = output(git(&self.top).args(["ls-files", "-z", "--", "*.rs"]))?;
        let files = listing.split(|&byte| byte == 0).map(path_of);
        Ok(files.filter(|path| self.top.join(path).starts_with(folder)).map(Path::to_owned).collect())
    }

    /// Without build output that no `.gitignore` covers.
    fn untracked(&self) -> Result<Vec<PathBuf>> {
        let listing = output(git(&self.top).args(["ls-files", "--others", "--exclude-standard", "-z"]))?;
        let files = listing.split(|&byte| byte == 0).filter(|path| !path.is_empty() && !path.ends_with(b"/"));
        let mut last_output: Option<&Path> = None;
        let sources = files.map(path_of).filter(|path| {
            if !last_output.is_some_and(|folder| path.starts_with(folder)) {
                let mut folders = path.ancestors().skip(1).filter(|&folder| folder != Path::new(""));
                last_output = folders.find(|folder| is_build_output(&self.top.join(folder)));
            }
            last_output.is_none()
        });
        Ok(sources.map(Path::to_owned).collect())
    }

    fn commit(&self, revision: &str) -> Option<Commit> {
        // In two steps, because a suffix would become part of the pattern in `:/text`.
        let resolve = |name: &str| self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
        let is_object = |name: &String| name.len() >= 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        let object = resolve(revision).filter(is_object)?;
        resolve(&format!("{object}^{{commit}}")).map(Commit)
    }

    fn line(&self, arguments: &[&str]) -> Option<String> {
        let answer = output(git(&self.top).args(arguments)).ok()?;
        Some(String::from_utf8_lossy(&answer).trim_end().into())
    }
}

/// Stands in for the repository's index, which even `git diff` would rewrite.
struct ScratchIndex(tempfile::TempDir);

impl ScratchIndex {
    fn new() -> Result<Self> {
        tempfile::tempdir().map(Self).context("create a temporary folder")
    }

    fn start_from(&self, index: &Path) -> std::io::Result<()> {
        let Ok(metadata) = fs::metadata(index) else { return Ok(()) };
        let copy = self.0.path().join("index");
        fs::copy(index, &copy)?;
        // Git distrusts the entries of files that are as new as the index.
        set_modified(&copy, metadata.modified()?)
    }

    fn add(&self, top: &Path, entries: &[u8]) -> Result<()> {
        output(self.git(top).args(["update-index", "-z", "--index-info"]).stdin(input(entries)?)).map(drop)
    }

    fn git(&self, folder: &Path) -> Command {
        let mut command = git(folder);
        command.env("GIT_INDEX_FILE", self.0.path().join("index"));
        for setting in [
            "core.splitIndex=false",
            "core.hooksPath=/dev/null",
            "diff.autoRefreshIndex=true",
            "diff.relative=false",
        ] {
            command.args(["-c", setting]);
        }
        command
    }
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).stdin(Stdio::null()).env("GIT_OPTIONAL_LOCKS", "0");
    if is_like_windows() {
        command.args(["-c", "core.longpaths=true"]);
    }
    // A hook gets these, and they are wrong for any folder but the hook's own.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"] {
        command.env_remove(variable);
    }
    command
}

fn output(command: &mut Command) -> Result<Vec<u8>> {
    crate::output::log_command(command);
    let output = command.output().input_context("run git")?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(Error::Usage(format!("git: {}", String::from_utf8_lossy(&output.stderr).trim())))
}

fn input(bytes: &[u8]) -> Result<File> {
    let mut file = tempfile::tempfile().context("create a temporary file")?;
    file.write_all(bytes).and_then(|()| file.rewind()).context("write a temporary file")?;
    Ok(file)
}

#[cfg(test)]
mod tests;
