use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// A 48-bit hash, written as 12 hexadecimal digits.
///
/// Users store these in reports and in `mutest-accepted.toml`, so the function must never change.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(u64);

/// A mutant's name: a hash of its file, enclosing item, tokens, edit and occurrence.
pub type Id = Digest;

impl Digest {
    /// FNV-1a over the parts, each closed by a byte that UTF-8 never holds, then mixed.
    pub fn of<Part: AsRef<[u8]>>(parts: impl IntoIterator<Item = Part>) -> Self {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        for part in parts {
            for &byte in part.as_ref().iter().chain(&[0xff]) {
                hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
        }
        Self((hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16)
    }

    /// `occurrence` counts the function's earlier mutants with these tokens, within any `series` of withheld ones.
    pub fn of_mutant(
        file: &str,
        function: &str,
        tokens: Self,
        occurrence: usize,
        series: Option<&str>,
    ) -> Id {
        Self::of([file, function, &tokens.to_string(), &occurrence.to_string()].into_iter().chain(series))
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:012x}", self.0)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Digest {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match u64::from_str_radix(text, 16) {
            Ok(bits) if text.len() == 12 => Ok(Self(bits)),
            _ => Err(format!("`{text}` is not an id, which has 12 hexadecimal digits")),
        }
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> String {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
