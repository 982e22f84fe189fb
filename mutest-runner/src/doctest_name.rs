//! The names that rustdoc gives doctests.

/// The parts of `src/lib.rs - Cart::total (line 3)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DoctestName<'a> {
    pub file: &'a str,
    /// Empty for the crate's own documentation.
    pub item: &'a str,
    pub line: u32,
}

impl<'a> DoctestName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let (place, rest) = name.rsplit_once("(line ")?;
        let (file, item) = place.rsplit_once(" - ")?;
        Some(Self { file, item: item.trim_end(), line: rest.split_once(')')?.0.parse().ok()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_its_file_item_and_line() {
        let parts = |name| DoctestName::parse(name).map(|it| (it.file, it.item, it.line));
        assert_eq!(parts("src/a - b.rs - Cart<T>::new (line 3)"), Some(("src/a - b.rs", "Cart<T>::new", 3)));
        assert_eq!(parts("src/lib.rs - (line 12) - compile fail"), Some(("src/lib.rs", "", 12)));
        assert_eq!(parts("tests::adds"), None);
    }
}
