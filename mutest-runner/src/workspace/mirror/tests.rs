use super::*;
use std::{
    os::unix::fs::{PermissionsExt, symlink},
    time::SystemTime,
};

struct Disk {
    root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Disk {
    /// Each file holds its own path.
    fn with(files: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let disk = Self { root: folder.path().canonicalize().unwrap().join("my shöp"), _folder: folder };
        fs::create_dir(&disk.root).unwrap();
        files.iter().for_each(|path| disk.write(path, path));
        disk
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn sync(&self, overrides: &[(&str, &str)]) -> PathBuf {
        let edits = overrides.iter().map(|&(path, text)| (Path::new(path), Some(text.as_bytes())));
        let target = self.root.join("target");
        WorkspaceCopy::sync_edited(&self.root, &target, &target.join("copy"), edits).unwrap().root
    }
}

fn read(folder: &Path, path: &str) -> Option<String> {
    fs::read_to_string(folder.join(path)).ok()
}

#[test]
fn holds_the_files_and_their_surroundings_but_no_build_output() {
    let disk = Disk::with(&[
        "run.sh",
        "../assets/a",
        ".git/HEAD",
        ".git/objects/ab/c",
        "target/old",
        ".venv/CACHEDIR.TAG",
    ]);
    disk.write("fuzz/out/CACHEDIR.TAG", "# This file is a cache directory tag created by cargo.");
    fs::set_permissions(disk.root.join("run.sh"), fs::Permissions::from_mode(0o555)).unwrap();
    let copy = disk.sync(&[("src/new.rs", "new")]);
    assert_eq!(copy.join("run.sh").symlink_metadata().unwrap().permissions().mode(), 0o100555);
    assert_eq!(read(&copy, "../assets/a").unwrap(), "../assets/a");
    assert_eq!(read(&copy, "src/new.rs").unwrap(), "new");
    assert!(
        [".git", ".git/HEAD", ".venv/CACHEDIR.TAG"].iter().all(|it| copy
            .join(it)
            .canonicalize()
            .unwrap()
            .starts_with(&copy))
    );
    assert_eq!(
        read(&copy, ".git/objects/info/alternates").unwrap().trim_end(),
        disk.root.join(".git/objects").to_str().unwrap()
    );
    assert_eq!([read(&copy, "target/old"), read(&copy, "fuzz/out/CACHEDIR.TAG")], [None, None]);
}

#[test]
fn rewrites_only_what_changed() {
    let disk = Disk::with(&["same", "edited", "overridden", "gone/file"]);
    let copy = disk.sync(&[("overridden", "OVERRIDDEN")]);
    File::open(copy.join("same")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    ["litter", "Cargo.lock"].iter().for_each(|name| fs::write(copy.join(name), "").unwrap());
    disk.write("edited", "EDITED");
    fs::remove_dir_all(disk.root.join("gone")).unwrap();
    disk.sync(&[]);
    assert_eq!(copy.join("same").metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
    assert_eq!(["edited", "overridden"].map(|path| read(&copy, path).unwrap()), ["EDITED", "overridden"]);
    assert_eq!(Vec::from_iter(names_in(&copy)), ["Cargo.lock", "edited", "overridden", "same", "target"]);
}

#[test]
fn an_override_never_goes_through_a_link() {
    let disk = Disk::with(&["../common/a.rs", "../common/b.rs", "../member/Cargo.toml", "../member/lib.rs"]);
    symlink("../common", disk.root.join("folder")).unwrap();
    symlink(disk.root.join("../common/b.rs"), disk.root.join("file.rs")).unwrap();
    let paths = ["folder/a.rs", "file.rs", "../member/lib.rs"];
    let originals = paths.map(|path| read(&disk.root, path));
    disk.sync(&[]);
    let copy = disk.sync(&paths.map(|path| (path, "edit")));
    assert_eq!(paths.map(|path| read(&copy, path).unwrap()), ["edit"; 3]);
    assert_eq!(paths.map(|path| read(&disk.root, path)), originals);
    assert_eq!(read(&copy, "folder/b.rs").unwrap(), "../common/b.rs");
    disk.sync(&[]);
    assert_eq!(paths.map(|path| read(&copy, path)), originals);
    assert!(paths.iter().all(|path| !copy.join(path).is_symlink()));
}

#[test]
fn our_folders_count_as_build_output_among_sources() {
    let disk =
        Disk::with(&["src/mutest/build/lock", "src/mutest-red/target/package/a", "src/mutest_like/mod.rs"]);
    let is_output = |name| is_build_output(&disk.root.join("src").join(name));
    assert_eq!(["mutest", "mutest-red", "mutest_like", ""].map(is_output), [true, true, false, false]);
}

#[test]
fn no_path_climbs_out_of_the_copy() {
    assert_eq!(normalize(Path::new("/a/../../../b/./c/..")), Path::new("/b"));
}

#[test]
fn follows_any_series_of_changes() {
    let paths = ["a", "a/b", "a/b/c", "d", "d/e", "f"];
    let (disk, mut random) = (Disk::with(&[]), fastrand::Rng::with_seed(7));
    for _ in 0..60 {
        let path = Path::new(random.choice(paths).unwrap());
        let parents = path.ancestors().map(|parent| disk.root.join(parent));
        parents.filter(|parent| parent.is_file()).for_each(|file| remove(&file).unwrap());
        remove(&disk.root.join(path)).unwrap();
        if random.u8(..4) > 0 {
            disk.write(path.to_str().unwrap(), &random.u8(..).to_string());
        }
        let copy = disk.sync(&[]);
        assert_eq!(paths.map(|path| read(&copy, path)), paths.map(|path| read(&disk.root, path)));
    }
}

#[test]
fn links_to_the_surroundings_last_only_as_long_as_the_hold() {
    let disk = Disk::with(&["Cargo.toml", ".git/HEAD", "../assets/a"]);
    disk.sync(&[]);
    let into = disk.root.join("target/copy");
    let frontend = crate::events::Frontend::new(drop);
    drop(crate::workspace::WorkspaceLock::take(&into, vec![into.clone()], &frontend).unwrap());
    let entries = walkdir::WalkDir::new(into).into_iter().map(|entry| entry.unwrap().into_path());
    assert_eq!(Vec::from_iter(entries.filter(|path| path.is_symlink())), [""; 0].map(PathBuf::from));
    assert_eq!(read(&disk.root, "../assets/a").unwrap(), "../assets/a");
    assert_eq!(read(&disk.sync(&[]), "../assets/a").unwrap(), "../assets/a");
}
