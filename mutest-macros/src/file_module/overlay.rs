//! A look-alike of the file system in the target directory: copies where we wrote some, and links to
//! the real thing around them, so that `include_str!` and submodules find what they would.
//! Windows links only folders, so there the files around them are copied too.

use crate::compiler::Compiler;
use mutest_core::{paths, system};
use std::{
    cell::RefCell,
    ffi::OsString,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

/// A larger file gets a hard link, which misses an edit that replaces the file.
const LARGEST_COPY: u64 = 16 << 20;

pub struct Overlay<'a> {
    compiler: &'a Compiler,
    /// What stands for `/`.
    root: PathBuf,
    /// The files that were copied for want of a link. Cargo must be told to watch them.
    pub unlinked: RefCell<Vec<PathBuf>>,
}

impl<'a> Overlay<'a> {
    pub fn of(compiler: &'a Compiler) -> Self {
        Self { compiler, root: compiler.scratch("copy"), unlinked: RefCell::default() }
    }

    /// The real path of a file that the compiler has loaded.
    pub fn original(&self, loaded: &Path) -> PathBuf {
        let loaded = self.compiler.absolute(loaded);
        loaded.strip_prefix(&self.root).map_or_else(|_| loaded.clone(), |rest| self.volume().join(rest))
    }

    fn volume(&self) -> &Path {
        paths::volume_of(&self.compiler.workspace)
    }

    fn counterpart(&self, path: &Path) -> PathBuf {
        paths::below(&self.root, path)
    }

    /// Compiler options that put the real names in `file!()`, panics, diagnostics and debug information.
    pub fn renaming(&self) -> [OsString; 2] {
        let workspace = self.counterpart(&self.compiler.workspace);
        [(&self.root, self.volume()), (&workspace, Path::new(""))].map(|(from, to)| {
            ["--remap-path-prefix=".as_ref(), from.as_os_str(), "=".as_ref(), to.as_os_str()]
                .into_iter()
                .collect()
        })
    }

    pub fn clear(&self) -> io::Result<()> {
        unless(io::ErrorKind::NotFound, fs::remove_dir_all(&self.root))
    }

    /// Writes the counterpart of `path` and returns it. It gets the age of `origin`, because cargo
    /// rebuilds whatever has a source that is newer than the start of its last build.
    pub fn write(&self, path: &Path, text: &str, origin: &Path) -> io::Result<PathBuf> {
        if paths::volume_of(path) != self.volume() {
            return Err(io::Error::other(format!("{} is not on the workspace's drive", path.display())));
        }
        let climb = text.split('"').map(|part| part.matches("../").count()).max().unwrap_or(0);
        let folders: Vec<_> = paths::folder_of(path).ancestors().enumerate().collect();
        fs::create_dir_all(&self.root)?;
        for &(height, folder) in folders.iter().rev() {
            self.make_folder(folder)?;
            if height <= climb || folder.starts_with(&self.compiler.workspace) {
                self.link_entries(folder)?;
            }
        }
        // Writing through a link would change the user's file.
        let counterpart = self.counterpart(path);
        unless(io::ErrorKind::NotFound, fs::remove_file(&counterpart))?;
        create(&counterpart, text.as_bytes(), origin)?;
        Ok(counterpart)
    }

    fn make_folder(&self, folder: &Path) -> io::Result<()> {
        let counterpart = self.counterpart(folder);
        let was_linked = counterpart.is_symlink();
        if was_linked {
            system::unlink(&counterpart)?;
        }
        unless(io::ErrorKind::AlreadyExists, fs::create_dir(counterpart))?;
        if was_linked { self.link_entries(folder) } else { Ok(()) }
    }

    fn link_entries(&self, folder: &Path) -> io::Result<()> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        // A link to a folder around the overlay would send tools that follow links in circles.
        for entry in entries.filter(|entry| !self.root.starts_with(entry)) {
            let counterpart = self.counterpart(&entry);
            if !system::is_like_windows() || entry.is_dir() {
                unless(io::ErrorKind::AlreadyExists, system::link(&entry, &counterpart))?;
            } else if !counterpart.exists() {
                self.copy_unlinked(entry, &counterpart)?;
            }
        }
        Ok(())
    }

    /// What cannot be read is left out, as the compiler could not read it either.
    fn copy_unlinked(&self, original: PathBuf, counterpart: &Path) -> io::Result<()> {
        if !original.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST_COPY) {
            _ = fs::hard_link(original, counterpart);
        } else if let Ok(bytes) = fs::read(&original) {
            create(counterpart, &bytes, &original)?;
            self.unlinked.borrow_mut().push(original);
        }
        Ok(())
    }
}

fn create(path: &Path, bytes: &[u8], origin: &Path) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    file.set_modified(origin.metadata()?.modified()?)
}

fn unless(harmless: io::ErrorKind, result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == harmless { Ok(()) } else { Err(error) })
}
