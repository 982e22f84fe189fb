//! `merge`: joins shards and checks the gates on the whole.

use super::{
    arguments::MergeOptions,
    open_if_in_package,
    run::{Destination, conclude, read_baseline},
};
use crate::{
    engine::current_folder,
    error::{Error, Result},
    output,
    policy::gap,
    report::Report,
    settings::Settings,
};

pub fn merge(options: &MergeOptions) -> Result<()> {
    let MergeOptions { reports, out, manifest_path, gates, formats } = options;
    let (root, settings, default_out) = match open_if_in_package(manifest_path.as_deref())? {
        Some(engine) => (engine.workspace.root.clone(), engine.settings.clone(), Some(engine.out())),
        None => {
            let folder = current_folder()?;
            let settings = Settings::load(&folder, &folder)?;
            (folder, settings.clone(), settings.out)
        }
    };
    let folder = out
        .clone()
        .or(default_out)
        .ok_or_else(|| Error::Usage("outside a package, `merge` needs --out".into()))?;
    let baseline = read_baseline(gates)?;
    let reports = reports.iter().map(|path| Ok((path.display().to_string(), Report::read(path)?)));
    let report = crate::export::merge::merge(reports.collect::<Result<_>>()?)?;

    let formats = formats.or(&settings.format);
    let destination = Destination { folder, is_usual: out.is_none(), formats, workspace_root: &root };
    let verdict =
        conclude(&report, destination, gates, gates.break_at.or(settings.break_at), baseline.as_ref())?;
    if let Some(gap) = gap(&report).filter(|_| verdict.is_ok()) {
        output::warning(&format!("the joined report is incomplete: {gap}"));
    }
    verdict
}
