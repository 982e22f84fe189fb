//! `report.html`: one file, whose script draws the views from the data beside it.

mod data;
mod overview;

use super::{Report, store};

macro_rules! modules {
    ($($name:ident)*) => { [$(include_str!(concat!("../../../templates/", stringify!($name), ".mjs"))),*] };
}

/// Each comes after those that it imports.
const MODULES: &[&str] = &modules![
    model address filter change highlight elements theme table functions tests overview
    source detail list menus mutants page
];

pub fn page(report: &Report) -> String {
    let tally = report.tally();
    // A page that is opened from a file cannot import, so the modules become one.
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    format!(
        include_str!("../../../templates/report.html"),
        title = if tally.scored() > 0 { format!("score {}", tally.score()) } else { "no score".into() },
        style = include_str!("../../../templates/report.css"),
        script = lines.filter(|line| !line.starts_with("import ")).collect::<String>(),
        // Without a `<`, nothing in it can end its element.
        data = store::to_json(&data::Data::of(report)).replace('<', "\\u003c"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn users_text_makes_no_markup() {
        let page = page(&sample::saturated_with("\"'></script><!--<marquee>"));
        assert!(page.contains("marquee") && !page.contains("<marquee") && !page.contains("<!--"));
        assert_eq!(page.matches("</script>").count(), 2);
    }
}
