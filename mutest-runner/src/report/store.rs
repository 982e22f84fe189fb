//! Reading and writing reports, and finding a mutant in one.

use super::{FORMAT_VERSION, MutantResult, Report, html, words};
use crate::error::{Context, Error, Result};
use mutest_core::mutant::LineIndex;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use std::{
    fs,
    io::{self, Write},
    path::Path,
    process,
};

const JSON_NAME: &str = "report.json";
pub const HTML_NAME: &str = "report.html";
const CANDIDATES_SHOWN: usize = 8;

/// The part of a report that every format version has.
#[derive(Deserialize)]
struct Header {
    mutest: Version,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    format_version: u32,
}

impl Report {
    /// Reads a `report.json`, given its path or its folder.
    pub fn read(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { &path.join(JSON_NAME) } else { path };
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let path = path.display();
                return Err(Error::Usage(format!(
                    "there is no report at {path}; run `cargo mutest` to make one"
                )));
            }
            read => read.input_context(format_args!("read the report {}", path.display()))?,
        };
        Self::parse(text.strip_prefix('\u{feff}').unwrap_or(&text)).map_err(|problem| {
            Error::Usage(format!("{} {}", path.display(), words::escape_control(&problem)))
        })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let report: Self = serde_json_wasm::from_str(text).map_err(|error| why_unreadable(text, &error))?;
        check_version(report.mutest.format_version)?;
        for (path, file) in &report.files {
            let lines = LineIndex::new(&file.source);
            if let Some(mutant) = file.mutants.iter().find(|mutant| lines.bytes(mutant.location).is_none()) {
                return Err(format!("is damaged: mutant {} lies outside the source of {path}", mutant.id));
            }
        }
        Ok(report)
    }

    /// Replaces `report.json` and `report.html`. A reader sees the old file or the new, never a part.
    pub fn write(&self, folder: &Path) -> Result<()> {
        replace(folder, [(HTML_NAME, html::page(self)), (JSON_NAME, to_json(self) + "\n")])
    }

    /// The one mutant whose id starts so, with its file's path.
    pub fn find(&self, id_prefix: &str) -> Result<(&str, &MutantResult)> {
        let prefix = id_prefix.trim().to_ascii_lowercase();
        if prefix.is_empty() {
            return Err(Error::Usage("the mutant id is empty; `cargo mutest results` lists the ids".into()));
        }
        let found: Vec<_> =
            self.results().filter(|(_, mutant)| mutant.id.to_string().starts_with(&prefix)).collect();
        let asked = words::escape_control(id_prefix);
        match found[..] {
            [only] => Ok(only),
            [] => Err(Error::Usage(format!(
                "the report has no mutant `{asked}`; `cargo mutest results` lists the ids"
            ))),
            _ => {
                let mut message =
                    format!("`{asked}` is ambiguous: it starts {} ids, among them", found.len());
                for (path, mutant) in found.iter().take(CANDIDATES_SHOWN) {
                    let place = words::escape_control(&words::place(path, mutant.location.start));
                    message += &format!("\n  {}  {place}", mutant.id);
                }
                Err(Error::Usage(message))
            }
        }
    }
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json_wasm::to_string(value).expect("reports hold no fractions, and their keys are strings")
}

fn why_unreadable(text: &str, error: &serde_json_wasm::de::Error) -> String {
    if let Ok(header) = serde_json_wasm::from_str::<Header>(text) {
        return check_version(header.mutest.format_version).err().unwrap_or(format!("is damaged: {error}"));
    }
    if text.trim().is_empty() {
        return "is empty, so it is not a mutest report".into();
    }
    match serde_json_wasm::from_str::<IgnoredAny>(text) {
        Err(error) if text.trim_start().starts_with('{') => {
            format!("is damaged or cut short, as it is not valid JSON: {error}")
        }
        _ => format!("is not a mutest report; give the {JSON_NAME} that a run wrote"),
    }
}

fn check_version(version: u32) -> Result<(), String> {
    if version <= FORMAT_VERSION {
        return Ok(());
    }
    Err(format!(
        "is from a newer mutest: it has format {version}, and this one reads up to {FORMAT_VERSION}; upgrade mutest"
    ))
}

/// All the files are on disk before any is replaced, so a full disk leaves the old ones.
pub fn replace<const N: usize>(folder: &Path, files: [(&str, String); N]) -> Result<()> {
    fs::create_dir_all(folder).input_context(format_args!("create the folder {}", folder.display()))?;
    let draft = |name| folder.join(format!(".{name}.{}", process::id()));
    let action = format!("write a report in {}", folder.display());
    let staged = files.iter().try_for_each(|(name, text)| {
        let mut file = fs::File::create(draft(name)).input_context(&action)?;
        file.write_all(text.as_bytes()).and_then(|()| file.sync_all()).context(&action)
    });
    let replaced = staged.and_then(|()| {
        files.iter().try_for_each(|(name, _)| {
            let path = folder.join(name);
            fs::rename(draft(name), &path).input_context(format_args!("replace {}", path.display()))
        })
    });
    // The error to report is the first, not that of tidying up.
    replaced.inspect_err(|_| files.iter().for_each(|(name, _)| _ = fs::remove_file(draft(name))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Status, sample};
    use serde_json::{Value, json};

    fn read(content: impl AsRef<[u8]>) -> Result<Report> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(JSON_NAME), content).unwrap();
        Report::read(folder.path())
    }

    fn shop_with(edit: impl FnOnce(&mut Value)) -> String {
        let mut json = serde_json::to_value(sample::shop()).unwrap();
        edit(&mut json);
        serde_json::to_string_pretty(&json).unwrap()
    }

    #[test]
    fn writing_replaces_both_files_and_leaves_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("new folder/out");
        sample::Draft::of("").report().write(&out).unwrap();
        let first = fs::File::open(out.join(JSON_NAME)).unwrap();
        sample::shop().write(&out).unwrap();

        assert_eq!(Report::read(&out.join(JSON_NAME)).unwrap(), sample::shop());
        assert_eq!(Report::parse(&io::read_to_string(first).unwrap()), Ok(sample::Draft::of("").report()));
        let mut names: Vec<_> = fs::read_dir(&out).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        assert_eq!(names, [HTML_NAME, JSON_NAME]);

        fs::write(out.join("ordinary"), "").unwrap();
        let mode = |name| fs::metadata(out.join(name)).unwrap().permissions();
        assert_eq!(mode(JSON_NAME), mode("ordinary"));
    }

    /// Users keep reports as baselines, so the stored file must never be edited to make this pass.
    #[test]
    fn a_report_of_format_1_opens_whole() {
        fn assert_kept(stored: &Value, read: &Value) {
            match stored {
                Value::Object(fields) => {
                    fields.iter().for_each(|(key, field)| assert_kept(field, &read[key]))
                }
                Value::Array(items) => {
                    items.iter().enumerate().for_each(|(at, item)| assert_kept(item, &read[at]))
                }
                _ => assert_eq!(stored, read),
            }
        }
        for (text, score) in [
            (include_str!("../../tests/cli/reports/format-1.json"), 30.0),
            (include_str!("../../tests/cli/reports/released/report.json"), 1700.0 / 30.0),
        ] {
            let report = read(text).unwrap();
            assert_kept(&serde_json::from_str(text).unwrap(), &serde_json::to_value(&report).unwrap());
            assert_eq!(report.score(), Some(score));
        }
    }

    #[test]
    fn a_file_in_place_of_the_folder_is_named_and_kept() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let error = sample::shop().write(file.path()).unwrap_err();
        assert_eq!(error.exit_code(), 1);
        assert!(error.to_string().contains(file.path().to_str().unwrap()) && file.path().is_file());
    }

    #[test]
    fn a_reformatted_report_with_unknown_fields_reads_the_same() {
        let text = shop_with(|json| {
            json["config"] = json!({ "setup": 0.25, "notes": [null, true, "}"] });
            json["files"]["src/lib.rs"]["mutants"][0]["statusReason"] = Value::Null;
        });
        assert_eq!(read(format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))).unwrap(), sample::shop());
    }

    #[test]
    fn an_unreadable_report_is_named_with_the_cause() {
        let whole = to_json(&sample::shop());
        let first = "/files/src~1lib.rs/mutants/0";
        let with = |pointer: &str, value| shop_with(|json| *json.pointer_mut(pointer).unwrap() = value);
        for (text, cause) in [
            ("\n", "is empty"),
            ("<!doctype html>", "not a mutest report"),
            ("[1, 2]", "not a mutest report"),
            (r#"{"schemaVersion": "2", "files": {}, "performance": {"setup": 1.5}}"#, "not a mutest report"),
            (&whole[..whole.len() / 2], "cut short"),
            (&with("/mutest/formatVersion", json!(2)), "newer mutest: it has format 2"),
            (r#"{"files": 3, "mutest": {"formatVersion": 7}}"#, "newer mutest: it has format 7"),
            (&with(&format!("{first}/status"), json!("Dead")), "is damaged: unknown variant `Dead`"),
            (&with(&format!("{first}/location/end/line"), json!(900)), "outside the source of src/lib.rs"),
        ] {
            let error = read(text).unwrap_err();
            assert_eq!(error.exit_code(), 1);
            assert!(error.to_string().contains(JSON_NAME) && error.to_string().contains(cause), "{error}");
        }
        assert!(read(b"\xff\xfe{\0").unwrap_err().to_string().contains("UTF-8"));
        let missing = Report::read(Path::new("no such/report.json")).unwrap_err();
        assert_eq!(
            missing.to_string(),
            "there is no report at no such/report.json; run `cargo mutest` to make one"
        );
    }

    #[test]
    fn any_text_survives_the_round_trip() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut draft = sample::Draft::of(&format!("x{}", sample::awkward_text(&mut random)));
            draft.mutant("x", &sample::awkward_text(&mut random), Status::Survived);
            let (report, text) = (draft.report(), to_json(&draft.report()));
            assert_eq!(serde_json::from_str::<Report>(&text).unwrap(), report);
            assert_eq!(Report::parse(&text), Ok(report));
        }
    }

    #[test]
    fn a_unique_prefix_finds_a_mutant() {
        let mut draft = sample::Draft::of("1 + 2");
        draft.mutant("+", "-", Status::Killed).id = "ab0000000000".parse().unwrap();
        draft.mutant("+", "*", Status::Killed).id = "ac0000000000".parse().unwrap();
        let report = draft.report();
        assert_eq!(report.find("AC").unwrap().1.replacement, "*");
        let refusal = |prefix| report.find(prefix).unwrap_err().to_string();
        assert!(refusal("a").contains("2 ids, among them\n  ab0000000000  src/lib.rs:1:3\n  ac0000000000"));
        assert!(refusal("b").contains("no mutant `b`"));
        assert!(refusal("").contains("empty"));
    }
}
