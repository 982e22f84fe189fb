//! What an operator gives: edits of one piece of code, and the code that switches among them or
//! the reason why they are withheld.

use super::{
    analysis::ObservedAt,
    emit::{Template, template},
    withheld::{NEEDS_COPY, Withheld},
};
use crate::{
    mutant::{Operator, Watch, questions::Probe},
    switch::{Code, variant::ONLY},
};
use std::ops::Range;
use syn::Expr;

/// Code that takes the place of some bytes.
pub type Rewrite = (Range<usize>, Template);

/// Source text that takes the place of some bytes.
pub type Change = (Range<usize>, String);

pub struct Site {
    pub code: Code,
    /// Whether its code spells out its mutants, for operands of any type.
    pub own_arms: bool,
    pub edits: Vec<Edit>,
    /// The outermost first.
    pub rewrites: Vec<Rewrite>,
    /// The operands whose mutants are observed here. The walk fills in the site's key.
    pub observes: Vec<(*const Expr, ObservedAt)>,
    pub withheld: Vec<Withheld>,
    /// Code that only notes whether its one edit would matter, for when a copy has to hold that.
    pub observer: Option<Rewrite>,
}

impl Site {
    pub fn new(code: Code, edits: impl IntoIterator<Item = Edit>, rewrite: Rewrite) -> Self {
        let (edits, rewrites) = (Vec::from_iter(edits), vec![rewrite]);
        Self {
            code,
            own_arms: false,
            edits,
            rewrites,
            observes: Vec::new(),
            withheld: Vec::new(),
            observer: None,
        }
    }

    /// For edits that have no code at their place. Only the command can make them, in copies of the function.
    pub fn copied(edits: impl IntoIterator<Item = Edit>, doubt: Option<Doubt>) -> Self {
        let site = Self::new(Code::Other, edits, (0..0, Template::default()));
        Self { rewrites: Vec::new(), withheld: vec![NEEDS_COPY.into()], ..site }.doubting(doubt)
    }

    pub fn doubting(mut self, doubt: Option<Doubt>) -> Self {
        self.edits.iter_mut().for_each(|edit| edit.doubt.clone_from(&doubt));
        self
    }

    /// Withholds all its mutants if there is an obstacle.
    pub fn unless(mut self, obstacle: bool, why: impl Into<Withheld>) -> Self {
        if obstacle {
            self.withheld.push(why.into());
        }
        self
    }
}

/// What syntax leaves open about an edit, for the compiler to settle.
#[derive(Clone)]
pub enum Doubt {
    /// The switch does what the edit would, but the edit may not compile.
    Compiles,
    /// The switch does so only if this probe holds.
    Types(Probe),
    /// The switch may not do just what the edit would.
    Switch,
    /// It is worth making only if it compiles, and passes any probe.
    Guess(Option<Probe>),
    /// It is sure not to compile, so the command does not even list it.
    Hopeless,
}

/// A mutant as an operator describes it. `Switching` explains the fields that it shares.
pub struct Edit {
    pub family: Operator,
    pub variant: u8,
    pub bytes: Range<usize>,
    pub replacement: String,
    /// The code that it is a mutant of, and a name for the edit. Its id comes from these two.
    pub subject: Range<usize>,
    pub label: String,
    pub description: String,
    pub watch: Watch,
    pub only_changes_value: bool,
    pub probed: bool,
    pub observed_at: Option<(u64, u8)>,
    /// Those that bear on it and not on the whole site.
    pub attributes: Vec<syn::Attribute>,
    pub withheld: Vec<Withheld>,
    pub doubt: Option<Doubt>,
    /// Sets it apart when namesakes are numbered, so that it moves no older mutant's id.
    pub series: &'static str,
}

impl Edit {
    /// The only mutant of its site, with no claim made for it.
    pub fn new(family: Operator, (bytes, replacement): Change, description: String, watch: Watch) -> Self {
        Self {
            family,
            variant: ONLY,
            subject: bytes.clone(),
            label: replacement.clone(),
            bytes,
            replacement,
            description,
            watch,
            only_changes_value: false,
            probed: false,
            observed_at: None,
            attributes: Vec::new(),
            doubt: None,
            series: "",
            withheld: Vec::new(),
        }
    }

    /// Sets what its id comes from.
    pub fn named(self, subject: Range<usize>, label: &str) -> Self {
        Self { subject, label: label.into(), ..self }
    }

    /// Claims, if that is `proven`, that nothing but a value changes.
    pub fn of_value(self, proven: bool) -> Self {
        Self { only_changes_value: proven, ..self }
    }

    /// Withholds it if there is an obstacle.
    pub fn unless(mut self, obstacle: bool, why: impl Into<Withheld>) -> Self {
        if obstacle {
            self.withheld.push(why.into());
        }
        self
    }
}

/// Passes an expression's value through a function of the switch.
pub fn pass_through(function: &str, value: Range<usize>) -> Rewrite {
    (value.clone(), template!("$switch::$function($key, $value)", function, value))
}

/// Has the switch choose between these match arms, one for each variant, and the original code.
pub fn pick(arms: impl IntoIterator<Item = Template>, original: Range<usize>) -> Rewrite {
    let arms = Template::from_iter(arms);
    (original.clone(), template!("(match $switch::pick($key) { $arms _ => $original })", arms, original))
}
