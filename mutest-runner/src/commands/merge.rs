//! `merge`: joins shards and checks the gates on the whole.

use super::{
    arguments::MergeOptions,
    project::{Project, current_folder},
    run::{Destination, conclude, read_baseline},
};
use crate::{
    error::{Error, Result},
    output,
    policy::{self, gap},
    report::Report,
    settings::Settings,
};

pub fn merge(options: &MergeOptions) -> Result<()> {
    let MergeOptions { reports, out, manifest_path, gates, formats } = options;
    let (root, settings, default_out) = match Project::if_any(manifest_path.as_deref())? {
        Some(project) => (project.workspace.root.clone(), project.settings.clone(), Some(project.out())),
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
    let report = policy::merge::merge(reports.collect::<Result<_>>()?)?;

    let formats = formats.or(&settings.format);
    let destination = Destination { folder, is_usual: out.is_none(), formats, workspace_root: &root };
    let verdict =
        conclude(&report, destination, gates, gates.break_at.or(settings.break_at), baseline.as_ref())?;
    if let Some(gap) = gap(&report).filter(|_| verdict.is_ok()) {
        output::warning(&format!("the joined report is incomplete: {gap}"));
    }
    verdict
}
