//! syn's visitor, for the kinds of node that the instrumenter looks at.
//!
//! Each type that implements syn's own trait gets a copy of the whole descent, which every crate that keeps
//! the harness has to compile. Here all share one. To look at another kind of node, add it to the list.

macro_rules! visits {
    ($($visit:ident: $node:ident,)*) => {
        /// A method descends into its node unless it is overridden. Its namesake in this module does the same.
        pub trait Visit<'ast>: AsVisit<'ast> {
            $(fn $visit(&mut self, node: &'ast syn::$node) {
                $visit(self.as_visit(), node);
            })*
        }

        $(pub fn $visit<'ast>(visitor: &mut dyn Visit<'ast>, node: &'ast syn::$node) {
            syn::visit::$visit(&mut Descent(visitor), node);
        })*

        impl<'ast> syn::visit::Visit<'ast> for Descent<'_, 'ast> {
            $(fn $visit(&mut self, node: &'ast syn::$node) {
                self.0.$visit(node);
            })*
        }
    };
}

visits! {
    visit_arm: Arm,
    visit_attribute: Attribute,
    visit_block: Block,
    visit_expr: Expr,
    visit_expr_method_call: ExprMethodCall,
    visit_field_value: FieldValue,
    visit_file: File,
    visit_foreign_item_fn: ForeignItemFn,
    visit_generic_argument: GenericArgument,
    visit_impl_item: ImplItem,
    visit_impl_item_fn: ImplItemFn,
    visit_item: Item,
    visit_local: Local,
    visit_local_init: LocalInit,
    visit_macro: Macro,
    visit_pat: Pat,
    visit_stmt: Stmt,
    visit_stmt_macro: StmtMacro,
    visit_trait_item_fn: TraitItemFn,
    visit_type: Type,
    visit_type_param: TypeParam,
    visit_use_name: UseName,
}

struct Descent<'a, 'ast>(&'a mut dyn Visit<'ast>);

/// A provided method cannot make a `dyn` of its own `self`.
pub trait AsVisit<'ast> {
    fn as_visit(&mut self) -> &mut dyn Visit<'ast>;
}

impl<'ast, Visitor: Visit<'ast>> AsVisit<'ast> for Visitor {
    fn as_visit(&mut self) -> &mut dyn Visit<'ast> {
        self
    }
}

/// The pattern and all that are in it, each before its parts. It does not look into a guard.
pub fn patterns_in(pattern: &syn::Pat) -> Vec<&syn::Pat> {
    struct Patterns<'ast>(Vec<&'ast syn::Pat>);
    impl<'ast> Visit<'ast> for Patterns<'ast> {
        fn visit_pat(&mut self, pattern: &'ast syn::Pat) {
            self.0.push(pattern);
            visit_pat(self, pattern);
        }

        fn visit_expr(&mut self, _: &syn::Expr) {}
    }
    let mut found = Patterns(Vec::new());
    found.visit_pat(pattern);
    found.0
}

/// The type and all that are in it, each before its parts.
pub fn types_in(written: &syn::Type) -> Vec<&syn::Type> {
    struct Types<'ast>(Vec<&'ast syn::Type>);
    impl<'ast> Visit<'ast> for Types<'ast> {
        fn visit_type(&mut self, written: &'ast syn::Type) {
            self.0.push(written);
            visit_type(self, written);
        }
    }
    let mut found = Types(Vec::new());
    found.visit_type(written);
    found.0
}
