//! Writes code that makes a value of a type, from literals and the workspace's public constructors.

use super::{draft::Draft, habits::maker_of};
use crate::search::{
    code, literal,
    source::{Definition, Function, Ty, type_name},
    value::{integer_range, type_arguments},
};
use syn::{Fields, GenericParam, Item, PathArguments, ReturnType, Type, TypeParamBound, WherePredicate};

/// The text that stands wherever one is needed.
pub const PLACEHOLDER: &str = "\"a\"";
const MOST_VARIANTS_WITH_FIELDS: usize = 12;
const MOST_VARIANTS: usize = 40;
/// A struct with more is better made by a constructor.
const MOST_SPELT_FIELDS: usize = 3;
/// Between them, they have each kind of start and end.
const RANGES: [&str; 4] =
    ["1..1", "1..=1", "(std::ops::Bound::Excluded(1), std::ops::Bound::Unbounded)", "..1"];
/// Well-known types of other packages: the paths that an example needs, and the example.
const FOREIGN: [(&str, &[&str], &str); 13] = [
    ("Decimal", &["rust_decimal_macros::dec"], "dec!(10)"),
    ("Decimal", &["rust_decimal::Decimal"], "Decimal::new(10, 0)"),
    ("NaiveDate", &["chrono::NaiveDate"], "NaiveDate::from_ymd_opt({y, m, d}).unwrap()"),
    ("DateTime", &["chrono::Utc", "chrono::TimeZone"], "Utc.with_ymd_and_hms({y, m, d}, 12, 0, 0).unwrap()"),
    ("OffsetDateTime", &["time::macros::datetime"], "datetime!({y-m-d} 12:00 UTC)"),
    ("Date", &["time::macros::date"], "date!({y-m-d})"),
    ("Timestamp", &["jiff::Timestamp"], "\"{y-m-d}T12:00:00Z\".parse::<Timestamp>().unwrap()"),
    ("BigDecimal", &["bigdecimal::BigDecimal"], "\"10\".parse::<BigDecimal>().unwrap()"),
    ("TimeDelta", &["chrono::TimeDelta"], "TimeDelta::hours(1)"),
    ("Uuid", &["uuid::Uuid"], "Uuid::from_u128(1)"),
    ("Path", &["std::path::PathBuf"], "PathBuf::from(\"a\")"),
    ("PathBuf", &["std::path::PathBuf"], "PathBuf::from(\"a\")"),
    ("Ipv4Addr", &["std::net::Ipv4Addr"], "Ipv4Addr::new(192, 0, 2, 1)"),
];

impl<'a> Draft<'a> {
    /// An example of each variant of an enum, or else one of the type.
    pub fn of_each_kind(&mut self, ty: &Ty) -> Vec<String> {
        if ty.name == "&" && !ty.is_plain() {
            return self.of_each_kind(&ty.argument(0)).iter().map(|it| format!("&{it}")).collect();
        }
        let context = Function::blank(&self.home);
        let Some(definition @ Definition { content: Item::Enum(item), .. }) =
            self.api.source.definition(ty, &self.home)
        else {
            return Vec::from_iter(
                ty.syntax().and_then(|it| self.attempt(|draft| draft.example(&it, &context, false))),
            );
        };
        let variants = item.variants.iter().filter(|it| !it.attrs.iter().any(|it| it.path().is_ident("cfg")));
        let (units, others): (Vec<_>, Vec<_>) = variants.partition(|it| it.fields.is_empty());
        let example = |variant: &syn::Variant| {
            let is_it = |code: &&str| maker_of(code).ends_with(&format!("::{}", variant.ident));
            let usual = self.api.habits.of_type(ty, &self.home).find(is_it).map(String::from);
            usual.or_else(|| {
                self.attempt(|it| it.literal(definition, Some(&variant.ident), &variant.fields, &context))
            })
        };
        units
            .into_iter()
            .take(MOST_VARIANTS)
            .chain(others.into_iter().take(MOST_VARIANTS_WITH_FIELDS))
            .filter_map(example)
            .collect()
    }

    /// What the tests give to a parameter or field of this name.
    pub fn usual_for(&mut self, name: &str, ty: &Ty) -> Option<String> {
        let (source, habits) = (self.api.source, &self.api.habits);
        let constant = habits.constant_for(name, ty, &self.home).and_then(|constant| {
            self.imports.extend(source.import_test_constant(constant, &self.home)?);
            Some(constant.to_owned())
        });
        constant.or_else(|| habits.value_for(name, ty, &self.home))
    }

    /// A variable, or one of its fields or getters, if that can be passed without being moved.
    pub fn at_hand_for(&self, parameter: &str, wanted: &Ty) -> Option<String> {
        let source = self.api.source;
        let is_own = source.definition(wanted.pointee(), &self.home).is_some();
        if !is_own && !wanted.pointee().is_id() {
            return None;
        }
        let mut places = Vec::new();
        for (name, ty) in self.at_hand.iter().rev() {
            places.push((name.clone(), ty.clone()));
            let Some(definition) = source.definition(ty, &self.home) else { continue };
            for field in definition.fields("", ty) {
                if field.is_public {
                    places.push((format!("{name}.{}", field.name), field.ty));
                } else if let Some(getter) = source.getter(definition, &field.name) {
                    places.push((format!("{name}.{}()", getter.name), getter.result()));
                }
            }
        }
        places.retain(|(_, ty)| ty == wanted.pointee());
        // A bare `Uuid` does not say what it is the id of, so the parameter's name has to.
        if !is_own && parameter != "id" {
            let is_named = |place: &str| place.trim_end_matches("()").replace('.', "_").ends_with(parameter);
            let has_constant = self.api.habits.constant_for(parameter, wanted, &self.home).is_some();
            places.retain(|(place, _)| place == parameter || !has_constant);
            places.sort_by_key(|(place, _)| !is_named(place));
        } else if wanted.pointee().is_id() {
            // A step whose result is not needed for its id can be left out.
            places.sort_by_key(|(place, _)| place.contains('.'));
        }
        let (place, _) = places.into_iter().next()?;
        match &*wanted.name {
            "&" => Some(format!("&{place}")),
            _ => (wanted.pointee() == wanted && source.is_copy(wanted, &self.home)).then_some(place),
        }
    }

    /// An expression of a type that is written in `function`'s signature. If it must be `exact`,
    /// nothing else tells the compiler what type a number has.
    pub fn example(&mut self, wanted: &Type, function: &Function, exact: bool) -> Option<String> {
        let (ty, api) = (Ty::of(wanted), self.api);
        let usual = Vec::from_iter(api.habits.of_type(&ty, &self.home).map(String::from));
        let is_fixture = |code: &&String| api.source.named(maker_of(code)).any(|it| it.scope.test_only);
        let fixtures = Vec::from_iter(usual.iter().filter(is_fixture));
        if !fixtures.is_empty() && ty.name != "Option" {
            return Some(fixtures[self.variant % fixtures.len()].clone());
        }
        // Otherwise the first variant does as the tests do, and so do all for the parts of a value.
        if (self.variant == 0 || self.depth > 0) && !usual.is_empty() && ty.name != "Option" {
            return Some(match api.definition(&ty.name, &function.scope).filter(|it| api.can_change(it)) {
                Some(definition) => self.held(usual[0].clone(), definition),
                None => usual[0].clone(),
            });
        }
        let made_up = self.attempt(|draft| draft.made_up(wanted, function, exact));
        let is_foreign = api.definition(&ty.name, &function.scope).is_none() && ty.arguments.is_empty();
        let usual = usual.get(self.variant % usual.len().max(1)).cloned();
        if is_foreign { usual.or(made_up) } else { made_up.or(usual) }
    }

    fn foreign(&mut self, name: &str) -> Option<String> {
        FOREIGN.iter().filter(|(known, ..)| *known == name).find_map(|(_, paths, example)| {
            let imports = paths.iter().map(|path| self.api.source.import_foreign(path, &self.home));
            let imports = imports.collect::<Option<Vec<_>>>()?;
            self.imports.extend(imports.concat());
            Some(self.api.habits.day.written_in(example))
        })
    }

    fn made_up(&mut self, wanted: &Type, function: &Function, exact: bool) -> Option<String> {
        let path = match wanted {
            Type::Paren(inner) => return self.example(&inner.elem, function, exact),
            Type::Reference(reference) => return self.borrowed(reference, function, exact),
            Type::Slice(slice) => return Some(format!("[{}]", self.items(&slice.elem, function, exact)?)),
            Type::Array(array) => {
                let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(length), .. }) = &array.len else {
                    return None;
                };
                let length = length.base10_parse().ok().filter(|length| *length <= 16)?;
                return Some(format!(
                    "[{}]",
                    vec![self.example(&array.elem, function, exact)?; length].join(", ")
                ));
            }
            Type::Tuple(tuple) => {
                let parts = tuple.elems.iter().map(|part| self.example(part, function, exact));
                return Some(format!("({})", parts.collect::<Option<Vec<_>>>()?.join(", ")));
            }
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
            | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => {
                return self.bounded(bounds.iter().collect(), function);
            }
            Type::FnPtr(pointer) => {
                let inputs = Vec::from_iter(pointer.inputs.iter().map(|it| &it.ty));
                return self.closure(&inputs, &pointer.output, function);
            }
            Type::Path(path) if path.qself.is_none() => &path.path,
            _ => return None,
        };
        let name = code::name_of(path);
        if let Some((_, usual)) = self.generics.iter().find(|(parameter, _)| *parameter == name) {
            return Some(usual.clone());
        }
        if let Some(bounds) = bounds_of(&name, function) {
            return self.deeper(|draft| draft.bounded(bounds, function));
        }
        if let Some(definition) = self.api.definition(&name, &function.scope) {
            return self.deeper(|draft| draft.own(definition, function, exact));
        }
        if name == "Vec" {
            return Some(format!("vec![{}]", self.items(type_arguments(path).first()?, function, exact)?));
        }
        if let Some(example) = self.foreign(&name) {
            return Some(example);
        }
        let number = self.number;
        let mut argument = |at: usize| self.example(type_arguments(path).get(at)?, function, exact);
        if matches!(&*name, "HashMap" | "BTreeMap") {
            return Some(format!("vec![({}, {})].into_iter().collect()", argument(0)?, argument(1)?));
        }
        let mut item = || argument(0);
        let suffix = if exact { &name } else { "" };
        Some(match &*name {
            "Self" => return self.example(&function.owner.as_ref()?.self_type, function, true),
            "bool" => "true".into(),
            "char" => "'a'".into(),
            "str" => PLACEHOLDER.into(),
            "String" => format!("{PLACEHOLDER}.to_string()"),
            "f32" | "f64" => format!("{number}.0{suffix}"),
            "Option" => format!("Some({})", item()?),
            "Box" => format!("Box::new({})", item()?),
            "Arc" => format!("std::sync::Arc::new({})", item()?),
            "Rc" => format!("std::rc::Rc::new({})", item()?),
            "Cow" => format!("{}.into()", item()?),
            "VecDeque" | "HashSet" | "BTreeSet" => format!("vec![{}].into_iter().collect()", item()?),
            "Range" => format!("{0}..{0}", item()?),
            "RangeInclusive" => format!("{0}..={0}", item()?),
            "Duration" => self.span(function),
            "SystemTime" => format!(
                "{} + {}::new(1, 0)",
                self.path("std::time::UNIX_EPOCH"),
                self.path("std::time::Duration")
            ),
            "Error" if path.segments[0].ident == "anyhow" => format!("anyhow::anyhow!({PLACEHOLDER})"),
            // A macro defines it, most likely as a number.
            _ if name.ends_with("Id") => {
                self.imports.extend(self.api.source.import_as_others_do(&name, &self.home)?);
                format!("{name}({number})")
            }
            _ if name.starts_with("NonZero") && name.len() > 7 => {
                format!("std::num::{name}::new(1).unwrap()")
            }
            _ => integer_range(&name).map(|_| format!("{number}{suffix}"))?,
        })
    }

    /// Several packages have a `Duration`, and the function's imports tell whose it means.
    fn span(&self, function: &Function) -> String {
        let mut imports = self.api.source.imports_of(function.scope.krate, &function.scope.module);
        match imports.find(|it| ["time::Duration", "chrono::Duration"].contains(&&*it.path)) {
            Some(import) => format!("{}::hours(1)", self.path(&import.path)),
            None => format!("{}::new(1, 0)", self.path("std::time::Duration")),
        }
    }

    fn path<'p>(&self, whole: &'p str) -> &'p str {
        self.api.source.shortest_path(whole, &self.home)
    }

    /// The search changes the length of a list of literals. Other lists get theirs from the variant.
    fn items(&mut self, item: &Type, function: &Function, exact: bool) -> Option<String> {
        let mut items = vec![self.example(item, function, exact)?];
        if literal::read(&syn::parse_str(&items[0]).ok()?, true).is_none() {
            items.extend(
                (0..self.variant % 3).map_while(|_| self.attempt(|it| it.example(item, function, exact))),
            );
        }
        Some(items.join(", "))
    }

    fn borrowed(
        &mut self,
        reference: &syn::TypeReference,
        function: &Function,
        exact: bool,
    ) -> Option<String> {
        let value = self.example(&reference.elem, function, exact)?;
        let mut ready = self.api.source.ready_values.iter().map(|it| &it.content);
        Some(match (&*reference.elem, reference.mutability) {
            (_, None) if ready.any(|it| it.code == value && it.ty.name == "&") => value,
            (_, Some(_)) => format!("&mut {}", self.variable(value, "value", true)),
            (Type::Slice(slice), _) if type_name(&slice.elem).as_deref() == Some("u8") => "b\"a\"".into(),
            (inner, _) if type_name(inner).as_deref() == Some("str") => value,
            _ => format!("&{}", code::operand(&value)),
        })
    }

    /// A type's constructor often takes any value, where its methods ask for more.
    pub fn meet_bounds_of(&mut self, function: &Function) {
        for parameter in function.owner.iter().flat_map(|it| it.generics.type_params()) {
            let name = parameter.ident.to_string();
            let example = self.clone().bounded(bounds_of(&name, function).unwrap_or_default(), function);
            let is_other_literal = |it: &String| it != "1" && syn::parse_str::<syn::Lit>(it).is_ok();
            self.generics.extend(example.filter(is_other_literal).map(|it| (name, it)));
        }
    }

    /// A value that is likely to have these traits.
    fn bounded(&mut self, bounds: Vec<&TypeParamBound>, function: &Function) -> Option<String> {
        for bound in bounds {
            let TypeParamBound::Trait(syn::TraitBound { path, .. }) = bound else { continue };
            let (name, argument) = (code::name_of(path), type_arguments(path).first().copied());
            if let PathArguments::Parenthesized(call) = &path.segments.last()?.arguments {
                return self.closure(
                    &Vec::from_iter(call.inputs.iter().map(|it| &it.ty)),
                    &call.output,
                    function,
                );
            }
            let mut item = || argument.map_or(Some("1".into()), |it| self.example(it, function, true));
            return Some(match &*name {
                "IntoIterator" => format!("vec![{}]", item()?),
                "Iterator" | "ExactSizeIterator" | "DoubleEndedIterator" => {
                    format!("vec![{}].into_iter()", item()?)
                }
                "Into" | "AsRef" | "Borrow" | "Equivalent" | "TryInto" => item()?,
                "RangeBounds" => RANGES[self.variant % RANGES.len()].into(),
                "Float" | "FloatCore" | "Real" => "1.5f64".into(),
                "Display" | "ToString" => "\"a\"".into(),
                "BuildHasher" => "std::collections::hash_map::RandomState::new()".into(),
                "Read" | "BufRead" => "&b\"a\"[..]".into(),
                "Write" => ["Vec::<u8>::new()", "String::new()"][self.variant % 2].into(),
                _ if self.api.definition(&name, &function.scope).is_some() => {
                    let all =
                        Vec::from_iter(self.api.source.implementations.iter().filter(|it| it.name == name));
                    let mut types = all.iter().cycle().skip(self.variant).take(all.len());
                    types.find_map(|it| {
                        self.attempt(|draft| draft.deeper(|draft| draft.example(&it.content, function, true)))
                    })?
                }
                _ => continue,
            });
        }
        Some("1".into())
    }

    /// An order and a key follow the arguments, as a constant would leave all items where they are.
    fn closure(&mut self, inputs: &[&Type], output: &ReturnType, function: &Function) -> Option<String> {
        let mut parameters = vec!["_"; inputs.len()];
        let ReturnType::Type(_, result) = output else {
            return Some(format!("|{}| {{}}", parameters.join(", ")));
        };
        let is_generic = |ty: &Type| type_name(ty).is_some_and(|name| bounds_of(&name, function).is_some());
        let takes_item = matches!(inputs.first(), Some(Type::Reference(it)) if is_generic(&it.elem));
        let body = if takes_item && type_name(result).as_deref() == Some("Ordering") && parameters.len() > 1 {
            parameters[0] = "a";
            parameters[inputs.len() / 2] = "b";
            "a.cmp(b)".into()
        } else if takes_item && is_generic(result) && self.variant.is_multiple_of(2) {
            parameters[0] = "item";
            "*item".into()
        } else {
            self.example(result, function, false)?
        };
        Some(format!("|{}| {body}", parameters.join(", ")))
    }

    /// A value of one of the workspace's own types.
    fn own(&mut self, definition: &'a Definition<Item>, function: &Function, exact: bool) -> Option<String> {
        let sees_all = self.api.sees_private && definition.scope.file == self.home.file;
        let shapes: Vec<(Option<&syn::Ident>, &Fields)> = match &definition.content {
            Item::Type(alias) => return self.example(&alias.ty, function, exact),
            Item::Struct(item)
                if sees_all || item.fields.iter().all(|it| matches!(it.vis, syn::Visibility::Public(_))) =>
            {
                vec![(None, &item.fields)]
            }
            Item::Enum(item) => {
                // The search goes from one variant without fields to the others.
                let (units, others): (Vec<_>, Vec<_>) =
                    item.variants.iter().partition(|it| it.fields.is_empty());
                units.into_iter().take(1).chain(others).map(|it| (Some(&it.ident), &it.fields)).collect()
            }
            _ => Vec::new(),
        };
        let makers = self.api.makers(definition);
        let has_constructor = makers.iter().any(|it| it.signature.receiver().is_none());
        if shapes.is_empty()
            && !has_constructor
            && let Some(value) = self.ready_value(definition)
        {
            return Some(value);
        }
        let ways = shapes.len() + makers.len();
        // A value that is made from another of its type is made in a different way.
        let is_wide = matches!(shapes[..], [(None, fields)] if fields.len() > MOST_SPELT_FIELDS);
        let first = self.variant + self.depth.saturating_sub(1) + usize::from(is_wide);
        let value = (0..ways).map(|way| (way + first) % ways).find_map(|way| {
            self.attempt(|draft| match shapes.get(way) {
                Some((variant, fields)) => draft.literal(definition, *variant, fields, function),
                None => draft.made(makers[way - shapes.len()], definition),
            })
        })?;
        Some(self.held(value, definition))
    }

    fn ready_value(&mut self, definition: &Definition<Item>) -> Option<String> {
        let all = self.api.source.ready_values.iter();
        let all =
            Vec::from_iter(all.filter(|it| it.is_public && it.content.ty.pointee().name == definition.name));
        let chosen = all.get(self.variant % all.len().max(1))?;
        self.import(&chosen.scope, &chosen.name)?;
        Some(chosen.content.code.clone())
    }

    /// Unless the value is small, it gets a variable, and steps that give it some state.
    fn held(&mut self, value: String, definition: &Definition<Item>) -> String {
        let is_small =
            definition.is_enum() || self.api.source.implements(definition, "Copy") && value.len() < 32;
        if self.is_one_expression || is_small && !self.variables.contains(&value) {
            return value;
        }
        let variable = self.variable(value, &definition.name, false);
        self.build_up(&variable, definition);
        variable
    }

    fn literal(
        &mut self,
        definition: &Definition<Item>,
        variant: Option<&syn::Ident>,
        fields: &Fields,
        function: &Function,
    ) -> Option<String> {
        let name = self.import(&definition.scope, &definition.name)?
            + &variant.map(|it| format!("::{it}")).unwrap_or_default();
        let field = |field: &syn::Field| {
            let name = field.ident.as_ref().map(ToString::to_string).unwrap_or_default();
            let usual = self.usual_for(&name, &Ty::of(&field.ty));
            let value = usual.or_else(|| self.example(&field.ty, function, false))?;
            let value = self.taken_back(value);
            Some(if name.is_empty() || name == value { value } else { format!("{name}: {value}") })
        };
        let values = fields.iter().map(field).collect::<Option<Vec<_>>>()?.join(", ");
        Some(match fields {
            Fields::Named(_) => format!("{name} {{ {values} }}"),
            Fields::Unnamed(_) => format!("{name}({values})"),
            Fields::Unit => name,
        })
    }
}

/// The bounds on a type parameter of the function or its `impl`, if there is one of this name.
fn bounds_of<'a>(name: &str, function: &'a Function) -> Option<Vec<&'a TypeParamBound>> {
    let all =
        || [&function.signature.generics].into_iter().chain(function.owner.iter().map(|it| &it.generics));
    let declared = all().flat_map(|it| &it.params).find_map(|parameter| match parameter {
        GenericParam::Type(parameter) if parameter.ident == name => Some(&parameter.bounds),
        _ => None,
    })?;
    let clauses =
        all().flat_map(|it| &it.where_clause).flat_map(|it| &it.predicates).filter_map(|it| match it {
            WherePredicate::Type(it) if type_name(&it.bounded_ty).as_deref() == Some(name) => {
                Some(&it.bounds)
            }
            _ => None,
        });
    Some([declared].into_iter().chain(clauses).flatten().collect())
}
