//! A source file, instrumented once however many annotations it holds.

use super::lints;
use crate::{compiler::Compiler, file_module::Overlay, rollback};
use mutest_core::{
    instrument::{self, Body, Facts, Options},
    mutant::{Catalog, LineIndex, Noise, Unmutated},
    paths,
};
use proc_macro::Span;
use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeSet, HashMap, HashSet},
    env, fs,
    path::{Path, PathBuf},
    rc::Rc,
};

thread_local! {
    // A compiler expands one crate on one thread. Editors, which live longer, never get here.
    static SOURCES: RefCell<HashMap<PathBuf, Option<Rc<Source>>>> = RefCell::default();
    static PACKAGE: OnceCell<Rc<Package>> = const { OnceCell::new() };
}

pub struct Source {
    pub compiler: &'static Compiler,
    pub package: Rc<Package>,
    pub path: PathBuf,
    pub catalog: Catalog,
    /// In source order.
    pub bodies: Vec<Body>,
    /// The instrumenter could not read it, and the catalog says why.
    pub is_refused: bool,
    lines: Vec<Line>,
    /// Set if the compiler reads a copy: the offsets before which it has more text, and how much.
    insertions: OnceCell<Vec<(usize, usize)>>,
    rewritten: RefCell<HashSet<usize>>,
}

struct Line {
    start: usize,
    is_ascii: bool,
}

impl Source {
    /// `None` where code is to stay plain.
    pub fn at_call_site() -> Option<Rc<Self>> {
        let compiler = Compiler::mutating()?;
        Self::load(compiler, &Overlay::of(compiler).original(&Span::call_site().local_file()?), false)
    }

    pub fn load(compiler: &'static Compiler, path: &Path, skipped: bool) -> Option<Rc<Self>> {
        let read =
            || fs::read_to_string(path).ok().map(|text| Rc::new(Self::new(compiler, path, &text, skipped)));
        SOURCES.with_borrow_mut(|sources| sources.entry(path.into()).or_insert_with(read).clone())
    }

    fn new(compiler: &'static Compiler, path: &Path, text: &str, skipped: bool) -> Self {
        let package =
            PACKAGE.with(|package| package.get_or_init(|| Rc::new(Package::read(compiler))).clone());
        let file = paths::relative(path, &compiler.workspace);
        let options = Options {
            skip_calls: &package.skip_calls,
            allowed_noise: &package.allow_noise,
            edition_2015: compiler.values("--edition").last().is_none_or(|edition| edition == "2015"),
            in_macro: true,
            skipped,
            ..Options::new(&file, "::mutest::__private::switch", &package.facts)
        };
        let instrumented = instrument::instrument(text, &options).and_then(|whole| {
            let withdrawn = rollback::withdrawn_sites(path, &whole);
            if withdrawn.is_empty() {
                return Ok(whole);
            }
            instrument::instrument(text, &Options { withdrawn: &withdrawn, ..options })
        });
        let is_refused = instrumented.is_err();
        let (catalog, bodies) = match instrumented {
            Ok(instrumented) => (instrumented.catalog, instrumented.bodies),
            Err(error) => (refusal(&file, text, &error), Vec::new()),
        };
        let mut end = 0;
        let line = |text: &str| {
            end += text.len();
            Line { start: end - text.len(), is_ascii: text.is_ascii() }
        };
        let lines = catalog.source.split_inclusive('\n').map(line).collect();
        let (insertions, rewritten) = Default::default();
        Self {
            compiler,
            package,
            path: path.into(),
            catalog,
            bodies,
            is_refused,
            lines,
            insertions,
            rewritten,
        }
    }

    pub fn is_copied(&self) -> bool {
        self.insertions.get().is_some()
    }

    /// The text with `insertion`, which is ASCII, at each of the ascending `offsets`.
    /// From now on spans are taken to point into that text.
    pub fn copy(&self, offsets: &[usize], insertion: &str) -> String {
        self.insertions.get_or_init(|| offsets.iter().map(|&offset| (offset, insertion.len())).collect());
        let text = &self.catalog.source;
        let cuts: Vec<_> = [&[0], offsets, &[text.len()]].concat();
        cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect::<Vec<_>>().join(insertion)
    }

    /// Where `span` starts in the catalog's source, supposing that it points into this file.
    pub fn offset(&self, span: Span) -> Option<usize> {
        let line = self.lines.get(span.line().checked_sub(1)?)?;
        let text = &self.catalog.source[line.start..];
        let bytes_of = |characters: usize| match line.is_ascii && characters <= text.len() {
            true if text.is_char_boundary(characters) => Some(characters),
            _ => text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(characters),
        };
        let insertions = self.insertions.get().map_or(&[][..], Vec::as_slice);
        let mut column = span.column().checked_sub(1)?;
        for &(at, length) in &insertions[insertions.partition_point(|&(at, _)| at < line.start)..] {
            if bytes_of(column).is_some_and(|bytes| line.start + bytes <= at) {
                break;
            }
            column = column.checked_sub(length)?;
        }
        Some(line.start + bytes_of(column)?)
    }

    pub fn body_at(&self, offset: usize) -> Option<&Body> {
        let index = self.bodies.binary_search_by_key(&offset, |body| body.bytes.start).ok()?;
        Some(&self.bodies[index])
    }

    pub fn note_rewritten(&self, offset: usize) {
        self.rewritten.borrow_mut().insert(offset);
    }

    /// Whether some annotation, perhaps one further out, instrumented the body at `offset`.
    pub fn was_rewritten(&self, offset: usize) -> bool {
        self.rewritten.borrow().contains(&offset)
    }
}

/// Code that the compiler accepts must still build, so this is no error.
fn refusal(file: &str, text: &str, error: &instrument::Error) -> Catalog {
    let source = text.strip_prefix('\u{feff}').unwrap_or(text);
    let whole =
        Unmutated { location: LineIndex::new(source).location(0..source.len()), reason: error.to_string() };
    Catalog { file: file.into(), source: source.into(), unmutated: vec![whole], ..Catalog::default() }
}

/// What the instrumenter needs to know beyond the file.
pub struct Package {
    facts: Facts,
    pub settings_file: Option<PathBuf>,
    pub skip_calls: Vec<String>,
    pub allow_noise: Vec<Noise>,
}

impl Package {
    /// The harness reads the settings again, and reports their mistakes.
    fn read(compiler: &Compiler) -> Self {
        let mut facts = Facts::default();
        learn_from(&compiler.package.join("src"), &mut facts, &mut HashSet::new());
        lints::cap_if_forbidden(compiler, &facts);
        let folders = [&compiler.package, &compiler.workspace];
        let settings_file =
            folders.iter().map(|folder| folder.join("mutest.toml")).find(|path| path.is_file());
        let list = |key| listed(key, settings_file.as_deref());
        let skip_calls = list("skip_calls").and_then(|it| it.try_into().ok()).unwrap_or_default();
        let allow_noise = list("allow_noise").and_then(|it| it.try_into().ok()).unwrap_or_default();
        Self { facts, settings_file, skip_calls, allow_noise }
    }
}

/// Follows links, and enters no folder twice.
fn learn_from(path: &Path, facts: &mut Facts, entered: &mut HashSet<PathBuf>) {
    if let Ok(entries) = fs::read_dir(path) {
        if path.canonicalize().is_ok_and(|folder| entered.insert(folder)) {
            let paths: BTreeSet<_> = entries.flatten().map(|entry| entry.path()).collect();
            paths.iter().for_each(|path| learn_from(path, facts, entered));
        }
    } else if path.extension() == Some("rs".as_ref())
        && let Ok(text) = fs::read_to_string(path)
    {
        facts.learn(&text);
    }
}

/// A setting that is a list, from its variable or else from the file.
fn listed(key: &str, settings_file: Option<&Path>) -> Option<toml::Value> {
    match env::var(format!("MUTEST_{}", key.to_uppercase())) {
        Ok(list) if !list.is_empty() => Some(Vec::from_iter(list.split(',').map(str::trim)).into()),
        _ => fs::read_to_string(settings_file?).ok()?.parse::<toml::Table>().ok()?.remove(key),
    }
}
