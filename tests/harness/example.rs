//! `examples/orders` does what its README says.

use crate::{
    package::Package,
    support::{Outcome, Project, repository},
};

#[test]
fn the_weak_suite_leaves_survivors_and_the_hardened_one_only_equivalent_ones() {
    let package = Package::with_manifest(Project::empty(), "orders-copy", "2024");
    package.add_to_manifest("[features]\nhardened = []\n");
    for file in std::fs::read_dir(repository().join("examples/orders/src")).unwrap().map(Result::unwrap) {
        package
            .write(std::path::Path::new("src").join(file.file_name()), std::fs::read(file.path()).unwrap());
    }
    let undetected = || -> Vec<_> {
        let mutants = package.report().mutants().into_iter();
        mutants.filter(|mutant| ["Survived", "NoCoverage"].contains(&&*mutant.status)).collect()
    };

    package.test("").exits(0);
    assert!(undetected().iter().all(|mutant| mutant.status == "Survived"));
    for edit in [".max()", "line.cents / line.quantity", "years > 3", "let status = if false"] {
        assert!(undetected().iter().any(|mutant| mutant.after.contains(edit)), "{edit}");
    }

    Outcome::of(&mut package.cargo("test --features hardened")).exits(0);
    let left: Vec<_> = undetected().into_iter().map(|mutant| mutant.after).collect();
    let equivalent = ["tenth >= MAX_DISCOUNT", "tenth > (MAX_DISCOUNT - 1)", "goods > REVIEW_ABOVE"];
    assert!(
        left.len() == 3 && left.iter().zip(equivalent).all(|(line, edit)| line.contains(edit)),
        "{left:#?}"
    );
}
