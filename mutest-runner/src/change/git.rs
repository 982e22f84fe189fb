//! Reads a git repository. Its working tree, index, objects and stash are never written.

use crate::error::{Context, Error, Result};
use crate::process::path_of;
use crate::workspace::mirror::{empty_counterpart, is_build_output};
use std::{
    fmt,
    fs::{self, File},
    io::{Read, Seek, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

const SUBMODULE_MODE: &str = "160000";
/// Longer files are data, of which only the fact that they changed matters.
const LONGEST_TEXT: usize = 16 << 20;

pub(crate) struct Repository {
    /// The top of the working tree.
    pub top: PathBuf,
    /// From the top to the folder that was opened.
    pub prefix: PathBuf,
}

/// A full object name, which is safe to pass to git.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Commit(String);

impl fmt::Display for Commit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0[..10])
    }
}

/// The texts have `\n` line ends and no byte order mark, so that git's conversions change no line.
#[derive(Debug, PartialEq)]
pub(crate) struct ChangedFile {
    /// From the opened folder, with `/`.
    pub path: String,
    /// Differs from `path` only if the file was renamed.
    pub old_path: String,
    /// `None` if the file was added.
    pub old_text: Option<String>,
    /// `None` if the file was deleted.
    pub new_text: Option<String>,
}

impl Repository {
    pub fn open(folder: &Path) -> Result<Self> {
        let ask = |question| {
            let answer = output(git(folder).args(["rev-parse", question])).map_err(|error| {
                Error::Usage(format!("{} is not in a usable git repository: {error}", folder.display()))
            })?;
            Ok(path_of(answer.strip_suffix(b"\n").unwrap_or(&answer)).to_owned())
        };
        Ok(Self { top: ask("--show-toplevel")?, prefix: ask("--show-prefix")? })
    }

    /// The last commit that `revision` and `HEAD` have in common.
    pub fn merge_base(&self, revision: &str) -> Result<Commit> {
        let name = revision.escape_debug();
        let Some(head) = self.commit("HEAD") else {
            return Err(Error::Usage(format!("nothing is committed yet, so `{name}` names no commit")));
        };
        let commit = self.commit(revision);
        let base = commit.as_ref().and_then(|commit| self.line(&["merge-base", &commit.0, &head.0]));
        base.map(Commit).ok_or_else(|| {
            let problem = match commit {
                None => format!("unknown revision `{name}`"),
                Some(_) => format!("`{name}` and HEAD have no commit in common"),
            };
            let remedy = if self.line(&["rev-parse", "--is-shallow-repository"]).as_deref() == Some("true") {
                "This is a shallow clone. Get its history with `git fetch --unshallow`, \
                 or set `fetch-depth: 0` on actions/checkout."
                    .into()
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

    /// How the opened folder differs from `commit`, uncommitted and untracked files included.
    pub fn changes(&self, commit: &Commit) -> Result<Vec<ChangedFile>> {
        let folder = self.top.join(&self.prefix);
        let index = ScratchIndex::new()?;
        if let Some(own) = self.line(&["rev-parse", "--git-path", "index"]) {
            index.start_from(&self.top.join(own)).context("copy git's index")?;
        }
        // With untracked files in the index, git also finds the renames that were never staged.
        // Their entries record no size or time, so git reads the files and never the object named here.
        let mut entries = tempfile::tempfile().context("create a temporary file")?;
        for path in self.untracked()? {
            let entry = [b"100644 ", commit.0.as_bytes(), b"\t", path.as_os_str().as_encoded_bytes(), b"\0"];
            entries.write_all(&entry.concat()).context("list the untracked files")?;
        }
        entries.rewind().context("list the untracked files")?;
        output(index.git(&self.top).args(["update-index", "-z", "--index-info"]).stdin(entries))?;

        let options = ["--raw", "-z", "--no-abbrev", "--find-renames", "--relative", "--no-ext-diff"];
        let listing = output(index.git(&folder).arg("diff").args(options).args([&commit.0, "--"]))?;
        let mut fields = listing.split(|&byte| byte == 0);
        let mut changes = Vec::new();
        while let (Some(header), Some(old_path)) = (fields.next(), fields.next()) {
            let header = String::from_utf8_lossy(header);
            let [old_mode, new_mode, old_object, _, status] = header[1..].split(' ').collect::<Vec<_>>()[..]
            else {
                return Err(Error::Internal(format!("git described a change as `{header}`")));
            };
            let path = if status.starts_with('R') { fields.next().unwrap_or(old_path) } else { old_path };
            if [old_mode, new_mode].contains(&SUBMODULE_MODE) {
                changes.extend(submodule_changes(&folder, path_of(path), old_object));
                continue;
            }
            let old = (status != "A").then(|| output(git(&folder).args(["cat-file", "blob", old_object])));
            changes.push(ChangedFile {
                path: String::from_utf8_lossy(path).into(),
                old_path: String::from_utf8_lossy(old_path).into(),
                old_text: old.transpose()?.as_deref().map(text),
                new_text: (status != "D").then(|| working_text(&folder.join(path_of(path)))).transpose()?,
            });
        }
        Ok(changes)
    }

    /// Writes out `commit` under `into`, where cargo can build it, and returns the opened folder's
    /// counterpart. What surrounds the repository surrounds the export too.
    pub fn export(&self, commit: &Commit, into: &Path) -> Result<PathBuf> {
        let top = empty_counterpart(&self.top, into)?;
        self.write_out(commit, &top)?;
        Ok(top.components().chain(self.prefix.components()).collect())
    }

    fn write_out(&self, commit: &Commit, folder: &Path) -> Result<()> {
        let index = ScratchIndex::new()?;
        let git = || {
            let mut command = index.git(&self.top);
            command.args(["-c", "core.sparseCheckout=false"]);
            command
        };
        output(git().args(["read-tree", "--no-recurse-submodules", &commit.0]))?;
        output(git().args(["checkout-index", "--all", "--force", "--prefix"]).arg(folder.join("")))?;
        for entry in output(git().args(["ls-files", "--stage", "-z"]))?.split(|&byte| byte == 0) {
            let mut parts = entry.splitn(2, |&byte| byte == b'\t');
            let header = String::from_utf8_lossy(parts.next().unwrap_or_default());
            if let ([SUBMODULE_MODE, object, _], Some(path)) =
                (&header.split(' ').collect::<Vec<_>>()[..], parts.next().map(path_of))
                && let Some(submodule) = submodule(&self.top.join(path))
                && let Some(commit) = submodule.commit(object).or_else(|| submodule.commit("HEAD"))
            {
                submodule.write_out(&commit, &folder.join(path))?;
            }
        }
        Ok(())
    }

    /// From the top, without build output that no `.gitignore` covers.
    fn untracked(&self) -> Result<Vec<PathBuf>> {
        let arguments = ["ls-files", "--others", "--exclude-standard", "--full-name", "-z"];
        let listing = output(git(&self.top.join(&self.prefix)).args(arguments))?;
        let files = listing.split(|&byte| byte == 0).filter(|path| !path.is_empty() && !path.ends_with(b"/"));
        let mut last_output: Option<&Path> = None;
        let sources = files.map(path_of).filter(|path| {
            if !last_output.is_some_and(|folder| path.starts_with(folder)) {
                let mut folders = path.ancestors().skip(1).take_while(|&folder| folder != self.prefix);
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

fn submodule(folder: &Path) -> Option<Repository> {
    folder.join(".git").exists().then(|| Repository { top: folder.into(), prefix: PathBuf::new() })
}

/// Nothing if the submodule, or its earlier commit, is not here.
fn submodule_changes(folder: &Path, path: &Path, old_object: &str) -> Vec<ChangedFile> {
    let changes =
        submodule(&folder.join(path)).and_then(|inner| inner.changes(&inner.commit(old_object)?).ok());
    let rebase = |inner: &str| format!("{}/{inner}", path.display());
    let rebased = |file: ChangedFile| ChangedFile {
        path: rebase(&file.path),
        old_path: rebase(&file.old_path),
        ..file
    };
    changes.into_iter().flatten().map(rebased).collect()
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
        File::open(copy)?.set_modified(metadata.modified()?)
    }

    fn git(&self, folder: &Path) -> Command {
        let mut command = git(folder);
        command.env("GIT_INDEX_FILE", self.0.path().join("index"));
        for setting in ["core.splitIndex=false", "core.hooksPath=/dev/null", "diff.autoRefreshIndex=true"] {
            command.args(["-c", setting]);
        }
        command
    }
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).stdin(Stdio::null()).env("GIT_OPTIONAL_LOCKS", "0");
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

/// A link's text is its target, as it is for git.
fn working_text(path: &Path) -> Result<String> {
    if let Ok(target) = fs::read_link(path) {
        return Ok(text(target.as_os_str().as_encoded_bytes()));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LONGEST_TEXT as u64).read_to_end(&mut bytes))
        .input_context(format_args!("read {}", path.display()))?;
    Ok(text(&bytes))
}

fn text(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_TEXT)]);
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

#[cfg(test)]
mod tests;
