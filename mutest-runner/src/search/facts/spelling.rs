//! Writes an observed value as the code that makes it, or as a pattern, from what is public alone.

use super::{Recipe, debug::Node};
use crate::search::{
    code, literal,
    source::{Definition, Function, Scope, Source, Ty},
    value::integer_range,
};
use syn::Item;

/// A float with more digits is likely to have been rounded, and another machine may round otherwise.
const LONGEST_EXACT_FLOAT: usize = 8;
/// They read back what their `Debug` prints.
const PARSED: [&str; 7] = [
    "chrono::NaiveTime",
    "chrono::NaiveDateTime",
    "uuid::Uuid",
    "std::net::IpAddr",
    "std::net::Ipv4Addr",
    "std::net::Ipv6Addr",
    "std::net::SocketAddr",
];
const STATUS_CODES: [(&str, &str); 24] = [
    ("200", "OK"),
    ("201", "CREATED"),
    ("202", "ACCEPTED"),
    ("204", "NO_CONTENT"),
    ("301", "MOVED_PERMANENTLY"),
    ("302", "FOUND"),
    ("303", "SEE_OTHER"),
    ("304", "NOT_MODIFIED"),
    ("400", "BAD_REQUEST"),
    ("401", "UNAUTHORIZED"),
    ("402", "PAYMENT_REQUIRED"),
    ("403", "FORBIDDEN"),
    ("404", "NOT_FOUND"),
    ("405", "METHOD_NOT_ALLOWED"),
    ("409", "CONFLICT"),
    ("410", "GONE"),
    ("412", "PRECONDITION_FAILED"),
    ("415", "UNSUPPORTED_MEDIA_TYPE"),
    ("422", "UNPROCESSABLE_ENTITY"),
    ("429", "TOO_MANY_REQUESTS"),
    ("500", "INTERNAL_SERVER_ERROR"),
    ("502", "BAD_GATEWAY"),
    ("503", "SERVICE_UNAVAILABLE"),
    ("504", "GATEWAY_TIMEOUT"),
];

pub struct Speller<'a> {
    pub source: &'a Source,
    pub recipes: &'a [Recipe],
    /// Where the code will stand.
    pub home: &'a Scope,
    pub imports: Vec<String>,
}

impl<'a> Speller<'a> {
    /// Only a derived `Debug` is known to print the fields as they are.
    pub fn definition(&self, ty: &Ty) -> Option<&'a Definition<Item>> {
        self.source.definition(ty, self.home).filter(|it| it.derives("Debug"))
    }

    pub fn resolved(&self, ty: &Ty) -> Ty {
        match self.source.definition(ty, self.home).map(|it| &it.content) {
            Some(Item::Type(alias)) => Ty::of(&alias.ty),
            _ => ty.clone(),
        }
    }

    fn is_comparable(&self, ty: &Ty) -> bool {
        let ty = self.resolved(ty);
        let known = [
            "&",
            "&mut",
            "[]",
            "[;]",
            "()",
            "Option",
            "Result",
            "Vec",
            "Box",
            "Cow",
            "ParseIntError",
            "Infallible",
        ];
        let is_itself = match self.source.definition(&ty, self.home) {
            Some(definition) => self.source.implements(definition, "PartialEq"),
            None => !ty.name.is_empty() && (known.contains(&&*ty.name) || !ty.name.contains("Error")),
        };
        is_itself && ty.arguments.iter().all(|it| self.is_comparable(it))
    }

    /// Code that compares equal to the value. It may have another type, as `"a"` has beside a `String`.
    pub fn comparable(&mut self, node: &Node, ty: &Ty) -> Option<String> {
        if !self.is_comparable(ty) {
            return None;
        }
        match &*ty.pointee().name {
            "String" | "Cow" if node.head.starts_with('"') && ty.name != "Box" => text(node),
            "Vec" | "[]" | "[;]" if !node.children.is_empty() => {
                let item = ty.pointee().argument(0);
                let one = |it| match self.bytes_as_text(it, &item).filter(|_| item.name == "Vec") {
                    Some(_) => self.exact(it, &item),
                    None => self.comparable(it, &item),
                };
                let items = list(node.children.iter().map(one))?;
                Some(format!("{}[{items}]", if ty.name.starts_with('&') { "&" } else { "" }))
            }
            _ => self.exact(node, ty),
        }
    }

    fn exact(&mut self, node: &Node, ty: &Ty) -> Option<String> {
        let ty = &self.resolved(ty);
        let (recipes, home) = (self.recipes, self.home);
        let by_recipe = |is_helper: bool| {
            let own = recipes.iter().filter(|it| it.type_name == ty.name && it.call.home == *home);
            own.filter(|it| it.call.is_helper == is_helper).find_map(|it| it.spell(node.text))
        };
        by_recipe(true).or_else(|| self.spelt_out(node, ty)).or_else(|| by_recipe(false))
    }

    fn spelt_out(&mut self, node: &Node, ty: &Ty) -> Option<String> {
        if self.source.definition(ty, self.home).is_some() {
            return self.own(node, ty);
        }
        let (head, inner) = (node.head, ty.argument(0));
        Some(match &*ty.name {
            "&" if inner.name == "str" => text(node)?,
            "&" if inner.name == "[]" => format!("&{}[..]", self.exact(node, &inner)?),
            "&" if inner.name.starts_with("Range") => format!("&({})", self.exact(node, &inner)?),
            "&" => format!("&{}", self.exact(node, &inner)?),
            "&mut" => format!("&mut {}", self.exact(node, &inner)?),
            "Box" => format!("Box::new({})", self.exact(node, &inner)?),
            "()" if node.children.len() == ty.arguments.len() && node.children.len() != 1 => {
                format!(
                    "({})",
                    list(node.children.iter().zip(&ty.arguments).map(|(it, ty)| self.exact(it, ty)))?
                )
            }
            "String" => format!("{}.to_string()", text(node)?),
            "Cow" => format!("{}.into()", text(node)?),
            "Option" if head == "None" => head.into(),
            "Option" | "Result" => {
                format!(
                    "{head}({})",
                    self.exact(node.children.first()?, &ty.argument(usize::from(head == "Err")))?
                )
            }
            "Vec" if let Some(text) = self.bytes_as_text(node, ty) => format!("{text}.to_vec()"),
            "Vec" | "[]" | "[;]" => {
                let items = list(node.children.iter().map(|it| self.exact(it, &inner)))?;
                format!("{}[{items}]", if ty.name == "Vec" { "vec!" } else { "" })
            }
            "f32" | "f64" => {
                head.parse::<f64>().ok().filter(|it| it.is_finite() && is_exact(head)).map(|_| head.into())?
            }
            "bool" | "char" => head.into(),
            name if let Some(range) = integer_range(name) => match head.parse::<i128>() {
                Ok(number) if number > 1000 && number == *range.end() => format!("{name}::MAX"),
                // It would be another number where a pointer has 32 bits.
                Ok(number) if name.ends_with("size") && number.unsigned_abs() > i32::MAX as u128 => {
                    return None;
                }
                _ => literal::grouped(head),
            },
            _ => self.foreign(node, ty)?,
        })
    }

    /// A byte string, for bytes that plainly are text. In code that looks at bytes as letters, a short one is too.
    pub fn bytes_as_text(&self, node: &Node, list: &Ty) -> Option<String> {
        const SHORTEST: usize = 3;
        let bytes = node.children.iter().map(|it| it.head.parse::<u8>().ok()).collect::<Option<Vec<_>>>()?;
        let printable = bytes.iter().filter(|byte| (b' '..=b'~').contains(byte)).count();
        let is_text = list.argument(0).name == "u8"
            && (printable == bytes.len() && printable >= SHORTEST
                || 2 * printable > bytes.len() && self.source.says("b'"));
        is_text.then(|| proc_macro2::Literal::byte_string(&bytes).to_string())
    }

    fn import(&mut self, path: &str) -> Option<&mut Self> {
        let find = || self.source.import_foreign(path, self.home);
        self.imports.extend(self.source.remembered(format!("use {path}"), self.home, find)?);
        Some(self)
    }

    /// What must stand before a name of `std::time`. It cannot be imported where the crate has a namesake.
    fn path_in_std_time(&mut self, name: &str) -> &'static str {
        if self.import(&format!("std::time::{name}")).is_some() { "" } else { "std::time::" }
    }

    fn foreign(&mut self, node: &Node, ty: &Ty) -> Option<String> {
        let (head, name) = (node.head, &*ty.name);
        match name {
            "Decimal" => {
                let number = node.value();
                let scale = number.split_once('.').map_or(0, |(_, digits)| digits.len());
                let digits = number.replace('.', "").parse::<i64>().ok()?;
                let by_macro = self
                    .import("rust_decimal_macros::dec")
                    .map(|_| format!("dec!({}{})", number, if scale == 1 { "0" } else { "" }));
                let plain = match (digits, scale) {
                    (0, _) => "Decimal::ZERO".into(),
                    (_, 0) => format!("Decimal::from({digits})"),
                    _ => format!("Decimal::new({digits}, {scale})"),
                };
                by_macro.or_else(|| self.import("rust_decimal::Decimal").map(|_| plain))
            }
            "NaiveDate" => {
                let parts = list(head.split('-').map(|it| Some(it.parse::<u32>().ok()?.to_string())))?;
                let makes_one = |it: &&Function| {
                    it.scope == *self.home
                        && it.owner.is_none()
                        && it.result().name == name
                        && it.parameters().len() == 3
                };
                let by_helper =
                    self.source.functions.iter().find(makes_one).map(|it| format!("{}({parts})", it.name));
                by_helper.or_else(|| {
                    self.import("chrono::NaiveDate")
                        .map(|_| format!("NaiveDate::from_ymd_opt({parts}).unwrap()"))
                })
            }
            "DateTime" => {
                let parts = list(
                    head.strip_suffix('Z')?
                        .split(['-', 'T', ':'])
                        .map(|it| Some(it.parse::<u32>().ok()?.to_string())),
                )?;
                self.import("chrono::Utc")?.import("chrono::TimeZone")?;
                Some(format!("Utc.with_ymd_and_hms({parts}).unwrap()"))
            }
            "Date" => self.import("time::macros::date").map(|_| format!("date!({head})")),
            "OffsetDateTime" => {
                let moment = head.strip_suffix(".0 +00:00:00")?;
                let moment = moment.strip_suffix(":00").unwrap_or(moment);
                self.import("time::macros::datetime").map(|_| format!("datetime!({moment} UTC)"))
            }
            "Duration" => Some(self.path_in_std_time("Duration").to_owned() + &duration(head)?),
            "SystemTime" => {
                let [seconds, nanoseconds] =
                    ["tv_sec", "tv_nsec"].map(|it| node.field(it)?.head.parse::<u64>().ok());
                // Windows counts in steps of 100 nanoseconds.
                let nanoseconds = nanoseconds.filter(|it| it % 100 == 0)?;
                let [seconds, nanoseconds] =
                    [seconds?, nanoseconds].map(|it| literal::grouped(&it.to_string()));
                let (epoch, span) = (self.path_in_std_time("UNIX_EPOCH"), self.path_in_std_time("Duration"));
                Some(format!("{epoch}UNIX_EPOCH + {span}Duration::new({seconds}, {nanoseconds})"))
            }
            "StatusCode" => {
                let constant = STATUS_CODES
                    .iter()
                    .find(|(code, _)| *code == head)
                    .filter(|_| self.import("http::StatusCode").is_some());
                Some(constant.map_or(head.into(), |(_, name)| format!("StatusCode::{name}")))
            }
            "Ordering" => self.import("std::cmp::Ordering").map(|_| format!("Ordering::{head}")),
            "PathBuf" => {
                self.import("std::path::PathBuf").and(text(node)).map(|it| format!("PathBuf::from({it})"))
            }
            "Range" | "RangeInclusive" if ty.argument(0).is_plain() => Some(head.into()),
            // A JSON value compares equal to a literal.
            "Value" => match (head, node.children.first()) {
                ("String", Some(inner)) => text(inner),
                ("Number", Some(inner)) => {
                    (is_exact(inner.head) || inner.head.parse::<i32>().is_ok()).then(|| inner.head.into())
                }
                ("Bool", Some(inner)) => Some(inner.head.into()),
                _ => None,
            },
            _ => {
                let path = PARSED.iter().find(|path| path.ends_with(&format!("::{name}")))?;
                self.import(path).map(|_| format!("\"{head}\".parse::<{name}>().unwrap()"))
            }
        }
    }

    /// Whether only its text shows all of a public value: a variant's fields, or a date of another package.
    pub fn has_no_other_facts(&self, node: &Node, ty: &Ty) -> bool {
        let has_parts_to_look_at = match self.source.definition(ty, self.home) {
            Some(definition) => !definition.is_enum() || node.children.is_empty(),
            None => {
                node.bracket.is_some()
                    || ["Option", "Value", "f32", "f64", "usize", "isize"].contains(&&*ty.name)
            }
        };
        !has_parts_to_look_at && self.is_public(node, ty)
    }

    /// A newtype counts as what it wraps.
    fn is_public(&self, node: &Node, ty: &Ty) -> bool {
        let ty = self.resolved(ty.pointee());
        if self.source.definition(&ty, self.home).is_none() {
            let inner = ty.argument(0);
            let holds_items = ["Option", "Vec"].contains(&&*ty.name);
            return node.children.iter().all(|it| holds_items && self.is_public(it, &inner));
        }
        let Some(fields) = self.definition(&ty).map(|it| it.fields(node.head, &ty)) else { return false };
        let is_newtype = matches!(&fields[..], [only] if only.name == "0");
        fields.iter().all(|field| {
            (field.is_public || is_newtype)
                && node.field(&field.name).is_some_and(|it| self.is_public(it, &field.ty))
        })
    }

    /// The path of a struct or a variant.
    fn path(&mut self, node: &Node, definition: &Definition<Item>) -> Option<String> {
        let find = || self.source.import(&definition.scope, &definition.name, self.home);
        self.imports.extend(self.source.remembered(format!("use {}", definition.name), self.home, find)?);
        match definition.is_enum() {
            _ if !definition.is_public
                && !definition.scope.test_only
                && definition.scope.krate != self.home.krate =>
            {
                None
            }
            true => Some(format!("{}::{}", definition.name, node.head)),
            false => (node.head == definition.name).then(|| definition.name.clone()),
        }
    }

    fn own(&mut self, node: &Node, ty: &Ty) -> Option<String> {
        let definition = self.definition(ty)?;
        let (path, fields) = (self.path(node, definition)?, definition.fields(node.head, ty));
        if let [only] = &fields[..]
            && !only.is_public
        {
            return self.wrapped(node.children.first()?, &only.ty, definition);
        }
        let values = list(fields.iter().map(|field| {
            let value = self.exact(node.field(&field.name).filter(|_| field.is_public)?, &field.ty)?;
            Some(labelled(&field.name, value.replace("\".to_string()", "\".into()")))
        }))?;
        Some(with_fields(path, node, &values))
    }

    /// A private field is as good as public if a constructor does nothing but put its argument there.
    fn wrapped(&mut self, inner: &Node, ty: &Ty, definition: &Definition<Item>) -> Option<String> {
        let (name, find) = (&definition.name, || self.makers(ty, definition));
        match &self.source.remembered(format!("make {name} of {ty}"), self.home, find)?[..] {
            [_, zero] if inner.value() == "0" => Some(format!("{name}::{zero}")),
            [constructor, ..] => Some(format!("{name}::{constructor}({})", self.exact(inner, ty)?)),
            [] => None,
        }
    }

    /// The name of such a constructor, and that of a constant for zero if there is one.
    fn makers(&self, ty: &Ty, definition: &Definition<Item>) -> Option<Vec<String>> {
        let only_wraps = |it: &&Function| {
            let [(parameter, _)] = &it.parameters()[..] else { return false };
            let words = code::words(&it.body);
            let is_plain = |word: &code::Word| {
                ["Self", &definition.name, parameter].contains(&word.name)
                    || it.body[word.bytes.end..].starts_with(": ")
            };
            it.is_public
                && it.signature.receiver().is_none()
                && it.parameters()[0].1.name == ty.name
                && words.iter().all(is_plain)
                && !it.body.contains(['*', '/', '+', '-', '<', '%'])
        };
        let mut own =
            self.source.functions.iter().filter(|it| it.owner_name().as_ref() == Some(&definition.name));
        let constructor = own.find(only_wraps)?;
        let has_zero = self
            .source
            .text_of(&definition.scope.file)?
            .contains(&format!("pub const ZERO: {}", definition.name));
        Some([constructor.name.clone()].into_iter().chain(has_zero.then(|| "ZERO".into())).collect())
    }

    /// Of a variant of one of the workspace's enums, with as much of its fields as a pattern can hold.
    pub fn pattern(&mut self, node: &Node, ty: &Ty) -> Option<String> {
        let definition = self.definition(ty).filter(|it| it.is_enum())?;
        let path = self.path(node, definition)?;
        let mut parts = Vec::new();
        let mut is_whole = true;
        for field in definition.fields(node.head, ty) {
            let value = node.field(&field.name)?;
            let is_literal =
                field.ty.is_plain() && !["", "String", "f32", "f64"].contains(&&*field.ty.pointee().name);
            let part = if is_literal { self.exact(value, &field.ty) } else { self.pattern(value, &field.ty) };
            match (part, node.bracket) {
                (None, Some('{')) => is_whole = false,
                (part, _) => parts.push(labelled(&field.name, part.unwrap_or("_".into()))),
            }
        }
        parts.extend((!is_whole).then(|| "..".into()));
        Some(with_fields(path, node, &parts.join(", ")))
    }
}

pub fn is_exact(float: &str) -> bool {
    // Clippy takes these for constants that are written out.
    let is_like_constant = ["3.14", "6.28", "2.718", "1.414", "0.693", "0.707", "1.570", "0.785"]
        .iter()
        .any(|it| float.starts_with(it));
    (float.len() <= LONGEST_EXACT_FLOAT || float.ends_with(".0") && float.len() < 16) && !is_like_constant
}

pub fn text(node: &Node) -> Option<String> {
    if node.head.starts_with('"') && node.head.ends_with('"') && !node.head.contains('\\') {
        return Some(node.head.into());
    }
    Some(literal::quoted(&syn::parse_str::<syn::LitStr>(node.head).ok()?.value()))
}

fn labelled(field: &str, value: String) -> String {
    if field.starts_with(char::is_numeric) { value } else { format!("{field}: {value}") }
}

fn with_fields(path: String, node: &Node, fields: &str) -> String {
    match node.bracket {
        Some('{') => format!("{path} {{ {fields} }}"),
        Some(_) => format!("{path}({fields})"),
        None => path,
    }
}

fn list(items: impl Iterator<Item = Option<String>>) -> Option<String> {
    Some(items.collect::<Option<Vec<_>>>()?.join(", "))
}

/// From such a text as `1.5ms`.
fn duration(shown: &str) -> Option<String> {
    const UNITS: [(&str, &str, usize); 4] =
        [("ns", "nanos", 0), ("µs", "micros", 3), ("ms", "millis", 6), ("s", "secs", 9)];
    let (number, digits) =
        UNITS.iter().find_map(|(unit, _, digits)| Some((shown.strip_suffix(unit)?, *digits)))?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let nanoseconds: u128 = format!("{whole}{fraction:0<digits$}").parse().ok()?;
    let (_, name, digits) =
        UNITS.iter().rfind(|(.., digits)| nanoseconds.is_multiple_of(10_u128.pow(*digits as u32)))?;
    let count = u64::try_from(nanoseconds / 10_u128.pow(*digits as u32)).ok()?;
    Some(format!("Duration::from_{name}({})", literal::grouped(&count.to_string())))
}
