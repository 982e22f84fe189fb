//! `report.html`: one file, whose script draws the views from the data beside it.

mod data;
mod overview;

use super::{Report, count};
use std::collections::BTreeSet;

macro_rules! modules {
    ($($name:ident)*) => { [$(include_str!(concat!("../../../templates/", stringify!($name), ".mjs"))),*] };
}

/// Each comes after those that it imports.
const MODULES: &[&str] = &modules![
    names model address filter change highlight elements theme table functions tests review overview
    source detail list menus mutants page
];

const PACKAGES_NAMED: usize = 3;

pub fn page(report: &Report) -> String {
    // A page that is opened from a file cannot import, so the modules become one.
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    format!(
        include_str!("../../../templates/report.html"),
        subject = subject(report).replace('&', "&amp;").replace('<', "&lt;"),
        result = result(report),
        style = include_str!("../../../templates/report.css"),
        script = lines.filter(|line| !line.starts_with("import ")).collect::<String>(),
        // Without a `<`, nothing in it can end its element.
        data = data::of(report).0.replace('<', "\\u003c"),
    )
}

fn result(report: &Report) -> String {
    let tally = report.tally();
    let blocking = report.mutest.review.iter().flat_map(|it| &it.findings).filter(|it| it.blocks).count();
    match &report.mutest.review {
        _ if blocking > 0 => format!("the gate failed on {}", count(blocking, "finding")),
        _ if tally.scored() > 0 => format!("score {}", tally.score()),
        Some(review) if review.differences.is_empty() => count(review.findings.len(), "finding"),
        Some(review) => count(review.differences.len(), "difference"),
        None => "no score".into(),
    }
}

/// The packages that the report is about.
fn subject(report: &Report) -> String {
    let run = &report.mutest;
    let named = [&run.scope.mutated_packages, &run.targets].into_iter().find(|it| !it.is_empty());
    let named = named.unwrap_or(&run.packages);
    // A target's name starts with its package's.
    let packages: BTreeSet<_> = named.iter().filter_map(|name| name.split(' ').next()).collect();
    let packages = Vec::from_iter(packages);
    match packages.len() {
        0 => "mutest".into(),
        1..=PACKAGES_NAMED => packages.join(", "),
        all => format!("{} and {} more packages", packages[0], all - 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn the_title_names_the_packages_as_text() {
        let mut report = sample::shop();
        report.mutest.targets = ["shop doc", "shop lib", "<web> lib"].map(String::from).into();
        assert!(page(&report).contains("<title>&lt;web>, shop: score 30.0%"));
    }

    #[test]
    fn users_text_makes_no_markup() {
        let page = page(&sample::saturated_with("\"'></script><!--<marquee>"));
        assert!(page.contains("marquee") && !page.contains("<marquee") && !page.contains("<!--"));
        assert_eq!(page.matches("</script>").count(), 2);
    }
}
