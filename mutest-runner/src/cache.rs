//! Keeps results between runs. What is damaged, or was kept under another key, is as good as none.

use crate::events::{Frontend, Warning};
use mutest_core::mutant::Digest;
use serde::{Serialize, de::DeserializeOwned};
use std::{env, fs, io, path::PathBuf, sync::LazyLock};

/// Tells this program from any other mutest. Two builds of one version differ too.
pub fn own_build() -> Digest {
    static SIZE: LazyLock<u64> =
        LazyLock::new(|| env::current_exe().and_then(fs::metadata).map_or(0, |program| program.len()));
    Digest::of([env!("CARGO_PKG_VERSION"), &SIZE.to_string()])
}

#[derive(Clone, Default)]
pub struct CacheFile {
    path: PathBuf,
    key: Digest,
}

impl CacheFile {
    /// `key` stands for all that the content rests on, besides mutest itself.
    pub fn new(path: PathBuf, key: Digest) -> Self {
        Self { path, key: Digest::of([key, own_build()].map(|it| it.to_string())) }
    }

    pub fn read_bytes(&self) -> Option<Vec<u8>> {
        let file = fs::read(&self.path).ok()?;
        let (seal, content) = file.split_first_chunk()?;
        (*seal == self.seal(content)).then(|| content.into())
    }

    pub fn write_bytes(&self, content: &[u8], frontend: &Frontend) {
        self.warn_of(self.replace(content), frontend);
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json_wasm::from_slice(&self.read_bytes()?).ok()
    }

    pub fn write(&self, content: &impl Serialize, frontend: &Frontend) {
        self.warn_of(self.try_write(content), frontend);
    }

    pub fn try_write(&self, content: &impl Serialize) -> io::Result<()> {
        self.replace(&serde_json_wasm::to_vec(content).expect("a cache holds only texts and integers"))
    }

    /// A failure costs only time, so it is a warning.
    fn warn_of(&self, written: io::Result<()>, frontend: &Frontend) {
        if let Err(error) = written {
            frontend.tell(Warning::NotCached(self.path.clone(), error));
        }
    }

    fn replace(&self, content: &[u8]) -> io::Result<()> {
        let draft = self.path.with_extension("draft");
        fs::create_dir_all(self.path.with_file_name(""))?;
        fs::write(&draft, [&self.seal(content), content].concat())?;
        fs::rename(draft, &self.path)
    }

    fn seal(&self, content: &[u8]) -> [u8; 8] {
        Digest::of([&self.key.bits().to_le_bytes(), content]).bits().to_le_bytes()
    }
}
