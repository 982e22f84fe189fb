//! A copy of a workspace in which cargo can build, kept up to date between runs.

mod surroundings;
mod unlinked;

use super::Workspace;
use crate::{
    error::{Context, Result},
    process::{self, Scratch, remove},
    reading,
};
use mutest_core::{
    paths::{self, normalize},
    system,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    fs::{self, File, Metadata},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};
use surroundings::Surroundings;

/// Above this many bytes, and in a bulky folder, an equal size and time stand for equal content.
const LARGE: u64 = 1 << 20;
/// What stands for `/`. Cargo's search for an enclosing workspace stops at a folder of this name.
const TOP: &str = "target/package";

/// The copy stands among links to all that surrounds the original, so paths with `..` resolve.
///
/// Run cargo from the user's folder, with `--manifest-path` into the copy: their configuration
/// and toolchain file then apply exactly once.
pub(crate) struct WorkspaceCopy {
    /// The folder that stands for `/`, with which `root` begins.
    pub top: PathBuf,
    pub root: PathBuf,
}

impl WorkspaceCopy {
    /// Makes the copy equal to the workspace but for `edits`, whose paths start at its root.
    /// Files that are already right keep their times, so that cargo rebuilds little.
    /// A file without content is left out.
    pub fn sync_edited<'a>(
        workspace_root: &Path,
        target_directory: &Path,
        into: &Path,
        edits: impl IntoIterator<Item = (&'a Path, Option<&'a [u8]>)>,
    ) -> Result<Self> {
        Self::sync(workspace_root, target_directory, into, edits, Surroundings::default())
    }

    /// Also copies what the build scripts may write to around the workspace.
    pub fn sync_for_build(
        workspace: &Workspace,
        into: &Path,
        edits: Vec<(&Path, Option<&[u8]>)>,
    ) -> Result<Self> {
        let Workspace { root, target_directory, members, .. } = workspace;
        let scripts = members.iter().flat_map(|it| &it.targets).filter(|it| it.is_custom_build());
        let surroundings =
            Surroundings::of(scripts.map(|it| it.src_path.clone().into()).collect(), root, &edits);
        // Cargo watches a link's target, and so would miss an edit that later takes the link's place.
        let (linked, texts) = (workspace.linked_modules(), workspace.index.texts());
        let mut all = Vec::new();
        for (name, real) in &linked {
            let edit =
                edits.iter().find(|(path, _)| workspace.name_of(&normalize(&root.join(path))) == *real);
            all.push((Path::new(name), edit.map_or(Some(texts[name].as_bytes()), |(_, bytes)| *bytes)));
        }
        all.extend(edits);
        Self::sync(root, target_directory, into, all, surroundings)
    }

    fn sync<'a>(
        workspace_root: &Path,
        target_directory: &Path,
        into: &Path,
        edits: impl IntoIterator<Item = (&'a Path, Option<&'a [u8]>)>,
        surroundings: Surroundings,
    ) -> Result<Self> {
        let top = top_of(into)?;
        let edits = edits.into_iter().map(|(path, bytes)| (normalize(&workspace_root.join(path)), bytes));
        let outputs = [target_directory, into].into_iter();
        let plan = Plan {
            root: workspace_root,
            top: &top,
            edits: edits.collect(),
            surroundings,
            outputs: outputs
                .flat_map(|path| [Some(path.into()), system::canonical(path).ok()])
                .flatten()
                .collect(),
        };
        plan.folder(volume_of(workspace_root), false)?;
        for script in plan.surroundings.outdated_scripts() {
            plan.renew(&script).context(format_args!("copy {}", script.display()))?;
        }
        let top = process::short_link(&top, false).unwrap_or(top);
        Ok(Self { root: below(&top, workspace_root), top })
    }
}

/// Replaces the links on the way to these real paths by copies, so that a build which was refused a write there
/// can try again. Gives whether there were any.
pub fn detach(into: &Path, paths: &[PathBuf]) -> Result<bool> {
    let top = top_of(into)?;
    let mut has_changed = false;
    for path in paths {
        let Some(linked) = path.ancestors().filter(|it| below(&top, it).is_symlink()).last() else {
            continue;
        };
        // What is not a link stays a copy, so empty stand-ins are enough.
        let mark = || {
            remove(&below(&top, linked))?;
            let folder = if path.is_dir() { path } else { paths::folder_of(path) };
            fs::create_dir_all(below(&top, folder))?;
            // A generator writes many files of a kind, and each would cost another build.
            let is_alike = |it: &PathBuf| {
                it == path || path.extension().is_some_and(|kind| it.extension() == Some(kind))
            };
            let mut files =
                reading::entries(folder).map(|it| it.path()).filter(|it| it.is_file() && is_alike(it));
            files.try_for_each(|file| write(&below(&top, &file), b"", None))
        };
        mark().context(format_args!("copy {}", path.display()))?;
        let surroundings = Surroundings::default();
        let plan = Plan { root: &top, top: &top, edits: BTreeMap::new(), surroundings, outputs: Vec::new() };
        plan.entry(linked, false, false)?;
        // A device, or a file that cannot be read, has its link again.
        has_changed |= !below(&top, linked).is_symlink();
    }
    Ok(has_changed)
}

/// Has the copy in `into` go by a short path, until its links are removed.
pub fn shorten(into: &Path) -> Result<()> {
    process::short_link(&top_of(into)?, true);
    Ok(())
}

/// Through the links around a copy, a tool that archives the target directory would reach the whole disk.
pub fn remove_links(into: &Path) {
    let top = into.join(TOP);
    unlink_surroundings(&top);
    if let Some(link) = process::short_link(&top, false) {
        _ = system::unlink(&link);
    }
}

fn unlink_surroundings(path: &Path) {
    if path.is_symlink() {
        _ = system::unlink(path);
    } else if !path.join("Cargo.toml").symlink_metadata().is_ok_and(|found| found.is_file()) {
        names_in(path).iter().for_each(|name| unlink_surroundings(&path.join(name)));
    } else {
        let stand_ins = names_in(path).into_iter().map(|name| path.join(name));
        stand_ins
            .filter(|it| !it.is_symlink() && is_build_output(it))
            .for_each(|it| unlink_surroundings(&it));
    }
}

/// The folders that a test of the copy in `into`, built in `target`, may change. Empties `CARGO_TARGET_TMPDIR`.
pub fn fresh_scratch(into: &Path, target: &Path) -> Result<Scratch> {
    let of_other_platforms = names_in(target).into_iter().filter(|name| name.to_string_lossy().contains('-'));
    let of_other_platforms = of_other_platforms.map(|triple| target.join(triple).join("tmp"));
    let temporary = Vec::from_iter(of_other_platforms.filter(|it| it.is_dir()).chain([target.join("tmp")]));
    for folder in &temporary {
        remove(folder)
            .and_then(|()| fs::create_dir_all(folder))
            .context(format_args!("empty {}", folder.display()))?;
    }
    Ok(Scratch { folders: [vec![top_of(into)?], temporary].concat(), build_output: Some(target.into()) })
}

/// Whether cargo or mutest owns this folder.
pub fn is_build_output(folder: &Path) -> bool {
    let holds = |name| folder.join(name).exists();
    // Cargo tags a target directory only if it made the directory itself.
    let tag = fs::read_to_string(folder.join("CACHEDIR.TAG"));
    tag.is_ok_and(|tag| tag.contains("created by cargo"))
        || holds(".rustc_info.json")
        || folder.ends_with("target") && holds("mutest")
        || is_own_folder(folder)
}

/// The target directory may be one that also holds sources, and so has no tag.
fn is_own_folder(folder: &Path) -> bool {
    let holds_copy = |into: &str| folder.join(into).join(TOP).is_dir();
    folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with("mutest"))
        && !folder.join("Cargo.toml").exists()
        && (folder.join("build/lock").is_file() || ["", "source"].into_iter().any(holds_copy))
}

/// The root of the file system, or the folder that stands for it in a copy of an earlier revision.
/// Otherwise the mirror of that copy would hold the workspace's path three times, which is too long for Windows.
fn volume_of(path: &Path) -> &Path {
    let top = Path::new("mutest-base/source").join(TOP);
    path.ancestors().find(|folder| folder.ends_with(&top)).unwrap_or_else(|| paths::volume_of(path))
}

fn below(top: &Path, path: &Path) -> PathBuf {
    top.components().chain(path.components().skip(volume_of(path).components().count())).collect()
}

fn top_of(into: &Path) -> Result<PathBuf> {
    let top = into.join(TOP);
    fs::create_dir_all(&top)
        .and_then(|()| std::path::absolute(&top))
        .context(format_args!("create {}", top.display()))
}

/// Every path here is an absolute path of the original.
struct Plan<'a> {
    root: &'a Path,
    top: &'a Path,
    edits: BTreeMap<PathBuf, Option<&'a [u8]>>,
    surroundings: Surroundings,
    outputs: Vec<PathBuf>,
}

impl Plan<'_> {
    /// The entries of `folder` that lead to the root or to an edit. None of them may be a link.
    fn ways_down(&self, folder: &Path) -> BTreeSet<OsString> {
        let edited = self.edits.range(folder.to_owned()..).map(|(path, _)| &**path);
        let below = edited.take_while(|path| path.starts_with(folder)).chain([self.root]);
        below.filter_map(|path| Some(path.strip_prefix(folder).ok()?.iter().next()?.into())).collect()
    }

    /// Fills a folder with copies of the original's entries, or else with links to them.
    fn folder(&self, original: &Path, copies: bool) -> Result<()> {
        let copy = below(self.top, original);
        make_folder(&copy).context(format_args!("create {}", copy.display()))?;
        let ways_down = self.ways_down(original);
        let mut names = names_in(original);
        names.extend(ways_down.iter().cloned());
        for stale in names_in(&copy).difference(&names).filter(|&name| name != "Cargo.lock") {
            if !copies && !copy.join(stale).is_symlink() {
                self.surroundings.note_reverted(&original.join(stale));
            }
            remove(&copy.join(stale)).context(format_args!("remove {}", copy.join(stale).display()))?;
        }
        names.iter().try_for_each(|name| self.entry(&original.join(name), copies, ways_down.contains(name)))
    }

    fn entry(&self, original: &Path, copies: bool, leads_down: bool) -> Result<()> {
        let copy = below(self.top, original);
        let done = match self.edits.get(original) {
            Some(Some(bytes)) => write(&copy, bytes, fs::metadata(original).ok().filter(Metadata::is_file)),
            Some(None) if original == self.root || self.ways_down(original).is_empty() => remove(&copy),
            _ if leads_down => {
                let is_member = !self.root.starts_with(original) && original.join("Cargo.toml").exists();
                let copies = original == self.root || (copies || is_member) && !original.is_symlink();
                return self.folder(original, copies);
            }
            _ if copies && self.is_output(original) => remove(&copy).and_then(|()| make_folder(&copy)),
            _ if copies && is_object_store(original) => borrow_objects(original, &copy),
            _ => {
                let copies_below = copies && !original.is_symlink();
                // What was once edited stays a copy: cargo would take a link to an older file for no change.
                let was_copied = copy.symlink_metadata().is_ok_and(|found| !found.is_symlink());
                let is_copied = was_copied
                    || (copies_below && !original.ends_with(".git/lfs"))
                    || (!copies && self.surroundings.is_copied(original));
                match fs::metadata(original) {
                    Ok(found) if is_copied && found.is_dir() => return self.folder(original, copies_below),
                    Ok(found) if is_copied && found.is_file() => {
                        let time = || copy.symlink_metadata().and_then(|it| it.modified()).ok();
                        let before = if was_copied && !copies { time() } else { None };
                        let done = copy_file(original, found, self.is_bulk(original), &copy);
                        if before.is_some() && before != time() {
                            self.surroundings.note_reverted(original);
                        }
                        done
                    }
                    _ => self.link_to(original, copies, &copy),
                }
            }
        };
        done.context(format_args!("copy {} to {}", original.display(), copy.display()))
    }

    /// Has cargo take the file for changed, unless it lies behind a link.
    fn renew(&self, original: &Path) -> io::Result<()> {
        let copy = below(self.top, original);
        let is_behind_link = original.ancestors().skip(1).any(|it| below(self.top, it).is_symlink());
        if is_behind_link || !copy.is_file() {
            return Ok(());
        }
        let bytes = fs::read(&copy)?;
        remove(&copy)?;
        fs::write(copy, bytes)
    }

    /// Windows cannot link a file, so there it is copied or left out.
    fn link_to(&self, original: &Path, copies: bool, copy: &Path) -> io::Result<()> {
        if !system::is_like_windows() || original.is_dir() {
            return link(&self.link_target(original, copies), copy);
        }
        match fs::metadata(original) {
            Ok(found) if found.is_file() && unlinked::is_copied(original, &found, self.root, copies) => {
                copy_file(original, found, false, copy)
            }
            _ => remove(copy),
        }
    }

    fn is_bulk(&self, original: &Path) -> bool {
        original.strip_prefix(self.root).is_ok_and(|path| path.iter().any(process::is_bulky))
    }

    fn is_output(&self, original: &Path) -> bool {
        self.outputs.iter().any(|output| output == original) || original.is_dir() && is_build_output(original)
    }

    /// A link inside the workspace leads to the copy of what it led to.
    fn link_target(&self, original: &Path, copies: bool) -> PathBuf {
        match fs::read_link(original) {
            Ok(target) if copies && target.is_relative() => target,
            Ok(target) if copies && target.starts_with(self.root) => below(self.top, &target),
            _ => original.into(),
        }
    }
}

fn is_object_store(path: &Path) -> bool {
    path.ends_with("objects")
        && path.iter().any(|name| name == ".git")
        && path.with_file_name("HEAD").is_file()
}

/// Git reads the original's objects, which may be gigabytes, and writes new ones to the copy.
fn borrow_objects(original: &Path, copy: &Path) -> io::Result<()> {
    remove(copy)?;
    ["info", "pack"].iter().try_for_each(|name| fs::create_dir_all(copy.join(name)))?;
    fs::write(copy.join("info/alternates"), [original.as_os_str().as_encoded_bytes(), b"\n"].concat())
}

/// A folder that cannot be listed is one that a build cannot list either.
fn names_in(folder: &Path) -> BTreeSet<OsString> {
    reading::entries(folder).map(|entry| entry.file_name()).collect()
}

fn make_folder(path: &Path) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Ok(());
    }
    remove(path)?;
    fs::create_dir(path)
}

fn link(target: &Path, path: &Path) -> io::Result<()> {
    if fs::read_link(path).is_ok_and(|found| found == target) {
        return Ok(());
    }
    remove(path)?;
    system::link(target, path).or_else(|error| unlinked::go_without(target, error))
}

fn write(path: &Path, bytes: &[u8], original: Option<Metadata>) -> io::Result<()> {
    let found = path.symlink_metadata().ok().filter(|found| found.is_file());
    let is_right = found.is_some_and(|found| found.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|found| found == bytes);
    if !is_right {
        // Removing it first keeps the write from going through a link.
        remove(path)?;
        fs::write(path, bytes)?;
    }
    original.map_or(Ok(()), |original| fs::set_permissions(path, original.permissions()))
}

fn copy_file(original: &Path, metadata: Metadata, is_bulk: bool, copy: &Path) -> io::Result<()> {
    if let Err(error) = File::open(original) {
        let is_out_of_reach = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied);
        return if is_out_of_reach || cfg!(windows) { link(original, copy) } else { Err(error) };
    }
    if (metadata.len() <= LARGE && !is_bulk)
        || original.extension().is_some_and(|extension| extension == "rs")
    {
        return write(copy, &fs::read(original)?, Some(metadata));
    }
    let modified = metadata.modified()?;
    let is_right = |found: Metadata| {
        found.len() == metadata.len() && found.modified().is_ok_and(|time| time == modified)
    };
    if !copy.symlink_metadata().is_ok_and(is_right) {
        remove(copy)?;
        fs::copy(original, copy)?;
        process::set_modified(copy, modified)?;
    }
    Ok(())
}

#[cfg(all(test, unix))]
mod tests;
