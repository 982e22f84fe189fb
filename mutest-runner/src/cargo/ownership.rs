//! Which package a file is production code of, whether or not a run can instrument it.

use super::{Workspace, sources::folder_of};

impl Workspace {
    /// Whether a file's package is among those to mutate. `None` if it is no member's production code.
    pub fn is_selected_code(&self, file: &str) -> Option<bool> {
        let path = self.root.join(file);
        let may_own =
            |index: &usize| file.ends_with(".rs") && path.starts_with(folder_of(&self.members[*index]));
        let owns = |index: &usize| {
            let targets = self.members[*index].targets.iter();
            let mut production = targets
                .filter(|it| !(it.is_test() || it.is_bench() || it.is_example() || it.is_custom_build()));
            production.any(|target| self.production_modules(target).iter().any(|module| module.file == path))
        };
        (0..self.members.len()).filter(may_own).find(owns).map(|index| self.mutated.contains(&index))
    }
}
