//! One item of the source.

use super::{
    code::{Code, Mention},
    expansion::Expansion,
};
use mutest_core::mutant::Location;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    /// With a test attribute.
    Test,
    Doctest,
    /// Or a static.
    Constant,
    Type,
    Alias,
    Trait,
    TraitImpl,
    Macro,
    MacroCall,
    Import,
    Glob,
    Module,
    /// A file that does not parse, or an item of a kind that is not listed.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Private,
    /// As with `pub(crate)`.
    Restricted,
    Public,
}

/// What an item can bear on, besides the code that names it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    None,
    Module,
    Everywhere,
}

/// A module of one crate.
#[derive(Clone)]
pub struct Scope {
    /// The label of the crate.
    pub target: Arc<str>,
    /// From the workspace root.
    pub file: Arc<str>,
    /// From the crate's root, with `::` after each name.
    pub module: Arc<str>,
    pub is_test_code: bool,
    /// The `cfg` predicates under which it is built, with its target's required features.
    pub conditions: Arc<[String]>,
    pub(super) is_skipped: bool,
}

pub struct Item {
    pub kind: ItemKind,
    pub name: String,
    /// The type or trait that it is a member of.
    pub owner: Option<String>,
    pub scope: Scope,
    pub location: Location,
    pub visibility: Visibility,
    /// It is a function whose body can matter only to a run that enters it.
    pub keeps_to_itself: bool,
    /// All but a function's body.
    pub(super) header: Code,
    pub(super) body: Code,
    pub(super) effect: Effect,
    /// Code that mentions one of these may mean it too.
    pub(super) other_names: Vec<String>,
    /// Of a macro or a call of one.
    pub(super) expansion: Expansion,
    /// How many items after the trait or trait `impl` that holds it this one comes.
    pub(super) block_distance: Option<usize>,
}

impl Item {
    pub(super) fn new(kind: ItemKind, name: String, scope: &Scope, location: Location, header: Code) -> Self {
        Self {
            kind,
            name,
            owner: None,
            scope: scope.clone(),
            location,
            visibility: Visibility::Public,
            keeps_to_itself: false,
            header,
            body: Code::default(),
            effect: Effect::None,
            other_names: Vec::new(),
            expansion: Expansion::default(),
            block_distance: None,
        }
    }

    pub fn holds(&self, place: Location) -> bool {
        self.location.start <= place.start && place.end <= self.location.end
    }

    /// A macro call or a `main` may make tests under any name.
    pub fn may_be_test(&self) -> bool {
        match self.kind {
            ItemKind::Test | ItemKind::Doctest => true,
            ItemKind::MacroCall | ItemKind::Unknown => self.scope.is_test_code,
            _ => self.scope.is_test_code && self.is_main(),
        }
    }

    pub fn is_main(&self) -> bool {
        self.kind == ItemKind::Function && self.name == "main" && self.scope.module.is_empty()
    }

    /// It stands for a name in a `use`.
    pub(super) fn is_import(&self) -> bool {
        self.kind == ItemKind::Import || (self.kind == ItemKind::Alias && !self.header.words.contains("type"))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.header.names().chain(self.body.names())
    }

    /// Each name in its header that follows a `::`, with the name before that.
    pub fn paths(&self) -> impl Iterator<Item = (&str, &str)> {
        self.header.mentions.iter().filter_map(|mention| match mention {
            Mention::Path { qualifier, name } => Some((&**qualifier, &**name)),
            _ => None,
        })
    }

    pub fn words(&self) -> impl Iterator<Item = &String> {
        self.header.words.iter().chain(&self.body.words)
    }

    /// Whether code in `user` can name it.
    pub(super) fn is_visible_to(&self, user: &Item) -> bool {
        let is_same_crate = self.scope.target == user.scope.target;
        match self.visibility {
            // A macro's names are resolved where it is called.
            _ if user.kind == ItemKind::Macro => true,
            Visibility::Private => is_same_crate && user.scope.module.starts_with(&*self.scope.module),
            Visibility::Restricted => is_same_crate,
            Visibility::Public => is_same_crate || !self.scope.is_test_code,
        }
    }

    /// `is_alias` tells whether a name may stand for a type of another name.
    pub(super) fn may_be_meant_by(&self, mention: &Mention, is_alias: impl Fn(&str) -> bool) -> bool {
        let owner = self.owner.as_ref().filter(|_| mention.name() == self.name);
        match (mention, owner) {
            // The other names of an import are its trait's members.
            _ if self.is_import() && mention.name() != self.name => !matches!(mention, Mention::Bare(_)),
            (Mention::Method(_), _) => owner.is_some() || self.kind == ItemKind::MacroCall,
            (Mention::Bare(_), _) => owner.is_none(),
            (Mention::Path { qualifier, .. }, Some(owner)) => {
                self.block_distance.is_some()
                    || ["", "Self", owner].contains(&&**qualifier)
                    || is_alias(qualifier)
            }
            (Mention::Path { .. }, None) => true,
        }
    }
}
