//! A look-alike of the file system in the target directory: copies where we wrote some, and links to
//! the real thing around them, so that `include_str!` and submodules find what they would.

use crate::compiler::Compiler;
use mutest_core::paths;
use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

pub struct Overlay<'a> {
    compiler: &'a Compiler,
    /// What stands for `/`.
    root: PathBuf,
}

impl<'a> Overlay<'a> {
    pub fn of(compiler: &'a Compiler) -> Self {
        Self { compiler, root: compiler.scratch("copy") }
    }

    /// The real path of a file that the compiler has loaded.
    pub fn original(&self, loaded: &Path) -> PathBuf {
        let loaded = self.compiler.absolute(loaded);
        loaded.strip_prefix(&self.root).map_or_else(|_| loaded.clone(), |rest| Path::new("/").join(rest))
    }

    fn counterpart(&self, path: &Path) -> PathBuf {
        self.root.iter().chain(path.iter().skip(1)).collect()
    }

    /// Compiler options that put the real names in `file!()`, panics, diagnostics and debug information.
    pub fn renaming(&self) -> [OsString; 2] {
        [(self.root.clone(), "=/"), (self.counterpart(&self.compiler.workspace), "=")].map(|(from, to)| {
            ["--remap-path-prefix=".as_ref(), from.as_os_str(), to.as_ref()].into_iter().collect()
        })
    }

    pub fn clear(&self) -> io::Result<()> {
        unless(io::ErrorKind::NotFound, fs::remove_dir_all(&self.root))
    }

    /// Writes the counterpart of `path` and returns it. It gets the age of `origin`, because cargo
    /// rebuilds whatever has a source that is newer than the start of its last build.
    pub fn write(&self, path: &Path, text: &str, origin: &Path) -> io::Result<PathBuf> {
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
        let mut file = File::create_new(&counterpart)?;
        file.write_all(text.as_bytes())?;
        file.set_modified(origin.metadata()?.modified()?)?;
        Ok(counterpart)
    }

    fn make_folder(&self, folder: &Path) -> io::Result<()> {
        let counterpart = self.counterpart(folder);
        let was_linked = counterpart.is_symlink();
        if was_linked {
            fs::remove_file(&counterpart)?;
        }
        unless(io::ErrorKind::AlreadyExists, fs::create_dir(counterpart))?;
        if was_linked { self.link_entries(folder) } else { Ok(()) }
    }

    fn link_entries(&self, folder: &Path) -> io::Result<()> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        // A link to a folder around the overlay would send tools that follow links in circles.
        for entry in entries.filter(|entry| !self.root.starts_with(entry)) {
            unless(io::ErrorKind::AlreadyExists, symlink(&entry, self.counterpart(&entry)))?;
        }
        Ok(())
    }
}

fn unless(harmless: io::ErrorKind, result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == harmless { Ok(()) } else { Err(error) })
}
