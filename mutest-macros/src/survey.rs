//! What the crate's files declare. A macro is handed only its own input, so this reads them from disk.

use crate::compiler::Compiler;
use mutest_core::source::modules::{self, Declared, Module};
use std::{path::Path, sync::OnceLock};

pub fn modules(compiler: &Compiler) -> &'static [Module] {
    static MODULES: OnceLock<Vec<Module>> = OnceLock::new();
    let name = |file: &Path| file.display().to_string();
    MODULES
        .get_or_init(|| compiler.crate_root().map_or_else(Vec::new, |root| modules::of_crate(&root, &name)))
}

/// Where the `mod name;` on this line leads.
pub fn declared_at<'a>(modules: &'a [Module], file: &Path, line: usize, name: &str) -> Option<&'a Declared> {
    let in_file = modules.iter().filter(|module| module.file == file);
    let mut declarations = in_file.flat_map(|module| module.outline.modules.iter().zip(&module.declared));
    declarations.find(|(it, _)| it.line as usize == line && it.written_name == name).map(|(_, found)| found)
}

/// The files of a declaration and of its submodules, less those that only tests build.
pub fn production_files<'a>(modules: &'a [Module], declared: &Declared) -> Vec<&'a Module> {
    let with_submodules = |module: &'a Module| {
        let below =
            module.outline.modules.iter().zip(&module.declared).filter(|(it, _)| !it.attributes.test_only);
        std::iter::once(module).chain(below.flat_map(|(_, declared)| production_files(modules, declared)))
    };
    declared.modules.iter().flat_map(|&index| with_submodules(&modules[index])).collect()
}
