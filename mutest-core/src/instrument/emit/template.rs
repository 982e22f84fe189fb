//! Generated code with named holes.

use std::ops::Range;

/// `template!("f($left, $right)", left, right = bytes)` puts each value in the hole of its name.
/// Text is generated code, and a range of bytes is the user's code with the sites inside it.
/// Three holes fill themselves: `$switch` is the switch's path, `$key` is the site's key, and `$trusted` is
/// that key for a call that takes pointers.
macro_rules! template {
    ($text:expr $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::instrument::emit::Template::fill(
            $text,
            &[$((stringify!($name), template!(@value $name $($value)?).into())),*],
        )
    };
    (@value $name:ident) => { $name.to_owned() };
    (@value $name:ident $value:expr) => { $value };
}
pub(crate) use template;

#[derive(Clone, Default)]
pub struct Template(pub(super) Vec<Part>);

#[derive(Clone)]
pub(super) enum Part {
    Code(String),
    Switch,
    Key,
    Instrumented(Range<usize>),
    Plain(Range<usize>),
}

/// The user's code as it was written, with no site inside it.
pub fn plain(bytes: Range<usize>) -> Template {
    Template(vec![Part::Plain(bytes)])
}

impl Template {
    pub fn fill(text: &str, holes: &[(&str, Template)]) -> Self {
        let mut sections = text.split('$');
        let mut parts = Vec::from_iter(sections.next().map(|code| Part::Code(code.into())));
        for section in sections {
            let code =
                section.trim_start_matches(|letter: char| letter.is_ascii_lowercase() || letter == '_');
            match &section[..section.len() - code.len()] {
                "switch" => parts.push(Part::Switch),
                "key" => parts.push(Part::Key),
                "trusted" => parts.extend(Self::fill("unsafe { $switch::trusted($key) }", &[]).0),
                name => {
                    let hole = holes.iter().find(|(known, _)| *known == name);
                    parts.extend(
                        hole.unwrap_or_else(|| panic!("nothing fills `${name}`")).1.0.iter().cloned(),
                    );
                }
            }
            parts.push(Part::Code(code.into()));
        }
        Self(parts)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same, with all the user's code in it as it was written.
    pub fn into_plain(self) -> Self {
        let part = |part| if let Part::Instrumented(bytes) = part { Part::Plain(bytes) } else { part };
        Self(self.0.into_iter().map(part).collect())
    }
}

impl FromIterator<Template> for Template {
    fn from_iter<I: IntoIterator<Item = Self>>(templates: I) -> Self {
        Self(templates.into_iter().flat_map(|template| template.0).collect())
    }
}

impl From<Range<usize>> for Template {
    fn from(bytes: Range<usize>) -> Self {
        Self(vec![Part::Instrumented(bytes)])
    }
}

impl From<String> for Template {
    fn from(code: String) -> Self {
        Self(vec![Part::Code(code)])
    }
}

impl From<&str> for Template {
    fn from(code: &str) -> Self {
        code.to_owned().into()
    }
}

impl From<u8> for Template {
    fn from(variant: u8) -> Self {
        variant.to_string().into()
    }
}
