import { addressOf } from "./address.mjs";
import { bar, command, element, prose, section } from "./elements.mjs";
import { FUNCTION_COLUMNS } from "./functions.mjs";
import { count } from "./model.mjs";
import { reviewSections } from "./review.mjs";
import { TALLY_COLUMNS, Table } from "./table.mjs";

const FINDINGS_SHOWN = 100;

function scoreCard({ tally, statuses }) {
  const figure = (value, name, meaning) => element("div", {}, value, element("b", {}, name), meaning);
  const figures = element(
    "div",
    { className: "figures" },
    figure(
      element("h1", { className: tally.grade }, tally.score),
      "Mutation score",
      `Tests detect ${tally.detected.toLocaleString("en")} of ${count(tally.scored, "mutant")}`,
    ),
    figure(element("strong", {}, tally.reached), "Reached", "What coverage would show"),
    figure(element("strong", {}, tally.byAssertions), "By assertions", "Without panics, crashes and timeouts"),
  );
  const unscored = [element("h1", { className: "unscored" }, "No score"), element("p", {}, "No mutant was scored.")];
  const entry = ({ name, label, mutants }) => {
    const text = [element("b", {}, mutants.toLocaleString("en")), ` ${label.toLowerCase()}`];
    return element("li", {}, element("a", { className: name, href: addressOf({ status: name }) }, text));
  };
  const legend = element("ul", { className: "legend" }, statuses.map(entry));
  return element("section", { className: "card", ariaLabel: "Score" }, tally.scored ? [figures, bar(tally)] : unscored, legend);
}

function nextStep({ tally, mutants, suggestedTests }) {
  if (tally.detected === tally.scored) return null;
  const next = (line, ...children) => section("Next", { id: "next-step" }, ...children, command(line, "suggest command"));
  const killable = new Set(mutants.filter((mutant) => mutant.suggestedTest).map(({ id }) => id));
  if (!killable.size) return next("cargo mutest suggest", element("p", {}, "To get tests that kill survivors:"));

  // A test whose mutants have been killed since it was suggested is no longer of use.
  const tests = suggestedTests
    .map((test, index) => ({ ...test, index, kills: test.kills.filter((id) => killable.has(id)) }))
    .filter(({ kills }) => kills.length);
  const item = ({ name, file, index, kills }) => {
    const link = element("a", { href: addressOf({ suggestedTest: String(index) }) }, element("code", {}, name));
    return element("li", {}, link, " ", element("span", { className: "place" }, `${count(kills.length, "mutant")} · ${file}`));
  };
  const summary = `${count(tests.length, "suggested test")} would kill ${count(killable.size, "mutant")}`;
  const all = element("a", { href: addressOf({ status: "suggested" }) }, summary);
  const list = element("ul", {}, tests.map(item));
  return next("cargo mutest suggest --write", element("p", {}, all, ":"), list, element("p", {}, "To add them:"));
}

function filesTable(files) {
  const cell = ({ path }) => element("a", { href: addressOf({ file: path }) }, element("code", {}, path));
  const columns = [{ key: "path", title: "File", ascending: true, value: ({ path }) => path, cell }, ...TALLY_COLUMNS];
  return new Table(columns, { batch: 10 }).show(files.filter((file) => file.mutants.length), "-undetected").root;
}

function diagnosisCard({ name, advice, mutants }) {
  const heading = element("b", {}, element("span", {}, mutants.toLocaleString("en")), ` ${name}`);
  return element("a", { className: "card", href: addressOf({ diagnosis: name }) }, heading, advice);
}

function findingsCard({ heading, meaning, entries }) {
  const item = ({ name, place, evidence, mutant }) => {
    const href = addressOf(mutant ? { id: mutant } : { view: "tests", search: name });
    const link = element("a", { href }, element("code", {}, name));
    const said = evidence && element("p", { className: "evidence" }, evidence);
    return element("li", {}, link, " ", element("span", { className: "place" }, place), said);
  };
  const rest = entries.length - FINDINGS_SHOWN;
  return element(
    "div",
    { className: "card" },
    element("h3", {}, `${heading} (${entries.length})`),
    element("p", {}, meaning),
    element("ul", {}, entries.slice(0, FINDINGS_SHOWN).map(item)),
    rest > 0 && element("p", {}, `The views of functions and tests have ${rest} more.`),
  );
}

export function overviewView(root, report) {
  const { mutants, diagnoses, findings } = report;
  const noFindings = report.audited
    ? element("p", {}, "The audit was clean: it found no test that checks nothing, and no function that no test checks.")
    : element("p", {}, prose(["None, but this run was no audit. ", "cargo mutest audit", " also looks for tests that check nothing."]));
  const functions = () => new Table(FUNCTION_COLUMNS, { batch: 5 }).show(report.functions, "-undetected").root;
  const parts = [
    ...report.warnings.map((warning) => element("p", { className: "warning" }, prose(warning))),
    ...reviewSections(report),
    (mutants.length > 0 || !report.review) && scoreCard(report),
    nextStep(report),
    mutants.length > 0 && section("Files", { className: "files" }, filesTable(report.files)),
    mutants.length > 0 && section("Functions", {}, functions()),
    diagnoses.length > 0 &&
      section("Why mutants go undetected", {}, element("div", { className: "diagnoses" }, diagnoses.map(diagnosisCard))),
    report.tests.length > 0 && section("Test findings", { id: "findings" }, findings.length ? findings.map(findingsCard) : noFindings),
    element("footer", {}, report.notes.map((note) => element("p", {}, prose(note)))),
  ];
  root.append(...parts.filter(Boolean));
  return () => {};
}
