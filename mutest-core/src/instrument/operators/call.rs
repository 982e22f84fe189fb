//! What the operators on method calls share.

use super::*;

/// In pairs.
const OPPOSITES: &str = "min max checked_add checked_sub saturating_add saturating_sub wrapping_add \
    wrapping_sub floor ceil any all first last starts_with ends_with is_some is_none is_ok is_err sum max";
pub const NOT_STD: &str = "the method is not known to be the standard one";

/// The other of the pair that has this name.
pub fn counterpart(pairs: &'static str, name: &str) -> Option<&'static str> {
    let index = pairs.split_whitespace().position(|known| known == name)?;
    pairs.split_whitespace().nth(index ^ 1)
}

pub fn opposite(name: &str) -> &'static str {
    counterpart(OPPOSITES, name).unwrap_or_default()
}

pub struct Call<'c> {
    at: &'c Analysis<'c>,
    whole: &'c Expr,
    pub syntax: &'c syn::ExprMethodCall,
    pub name: String,
    pub receiver: &'c Expr,
    pub argument: Option<&'c Expr>,
}

impl<'c> Call<'c> {
    pub fn any(whole: &'c Expr, at: &'c Analysis) -> Option<Self> {
        let Expr::MethodCall(syntax) = whole else { return None };
        let name = syntax.method.to_string();
        Some(Self { at, whole, syntax, name, receiver: &syntax.receiver, argument: syntax.args.first() })
    }

    /// A call of one of these methods, with that many arguments.
    pub fn of(whole: &'c Expr, at: &'c Analysis, names: &str, arguments: usize) -> Option<Self> {
        Self::any(whole, at).filter(|call| call.syntax.args.len() == arguments && is_among(&call.name, names))
    }

    /// The edit that calls another method.
    pub fn renamed(&self, to: &str) -> Edit {
        let change = (self.syntax.method.span().byte_range(), to.into());
        let description = describe_swap(self.at, self.whole, &self.name, to);
        Edit::new(Operator::Call, change, description, self.outcome()).named(self.at.bytes(self.whole), to)
    }

    /// The edit that calls the opposite method.
    pub fn swapped(&self, watch: Watch) -> Edit {
        Edit { family: Operator::Method, watch, ..self.renamed(opposite(&self.name)) }
    }

    pub fn dropped(&self, watch: Watch) -> Edit {
        let whole = self.at.bytes(self.whole);
        let change = (self.syntax.dot_token.span.byte_range().start..whole.end, String::new());
        let description = format!("drop `{}` from `{}`", self.name, self.at.quote(self.whole));
        Edit::new(Operator::Method, change, description, watch).named(whole, "")
    }

    pub fn outcome(&self) -> Watch {
        Watch::Outcome { code: self.at.quote(self.whole) }
    }

    /// Leaves the call as it is, with its operands noted on the way in and its result passed through
    /// `function`. That builds whatever the method is, and however it takes and gives its values.
    pub fn noted(&self, role: &Role, edit: Edit, function: &str) -> Site {
        let (at, receiver, whole) = (self.at, self.at.bytes(self.receiver), self.at.bytes(self.whole));
        // Passing a place by value would move it, and a constant would no longer live for ever.
        let is_named = is_place(self.receiver)
            || (is_constant(self.receiver) && !matches!(self.receiver, Expr::Macro(_)));
        let stays =
            is_named && !at.type_of(self.receiver).is_scalar() && !matches!(self.receiver, Expr::Lit(_));
        // A name that is no variable's may be a constant's, which has no address.
        let is_global =
            matches!(borrowed_value(self.receiver), base @ Expr::Path(_) if !at.is_local_place(base));
        let borrow = if is_global || !is_place(self.receiver) { "&" } else { "&raw const" };
        let peek =
            if stays { "if $switch::hot($key) { $switch::peek($trusted, $borrow ($again)) }" } else { "()" };
        let peek = template!(peek, borrow, again = plain(receiver.clone()));
        let new = template!("$switch::$function($trusted, $peek, $whole)", function, peek, whole);
        let mut site = self.site(role, edit.of_value(true), (whole, new));
        if !stays {
            site.rewrites.push(pass_through("receiver", receiver));
        }
        site.rewrites.extend(self.argument.map(|argument| noted_argument(at.bytes(argument))));
        let is_noticed = stays
            && ((is_place(self.receiver) && at.may_notice_another_visit(self.receiver))
                || (is_global && at.may_be_packed(self.receiver)));
        site.unless(is_noticed, Unproven("its receiver cannot be looked at without being evaluated again"))
            .unless(matches!(self.argument, Some(Expr::Closure(_))), Unproven(NOT_STD))
    }

    /// A site, unless something holds that rules out every mutant of a method.
    pub fn site(&self, role: &Role, edit: Edit, new: Rewrite) -> Site {
        // A method of the package's own may take `self` in any way, and have no opposite.
        let is_std = self.at.is_iterator(self.receiver)
            || self.at.type_of(self.receiver).class != Class::Other
            || !self.at.options.facts.defines(&self.name);
        let site = Site::new(code_of_method(&self.name), [edit], new).unless(!is_std, NOT_STD);
        site.unless(role.semicolon.is_some(), Pointless("its result is not used"))
    }
}

pub fn noted_argument(value: Range<usize>) -> Rewrite {
    (value.clone(), template!("$switch::argument($key, $switch::held($trusted), $value)", value))
}

/// The switch names what it computes after the methods.
pub fn code_of_method(name: &str) -> Code {
    let is_named = |code: &Code| format!("{code:?}").eq_ignore_ascii_case(&name.replace('_', ""));
    Code::ALL.iter().copied().find(is_named).unwrap_or(Code::Other)
}
