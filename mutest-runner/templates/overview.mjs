import { addressOf } from "./address.mjs";
import { bar, command, element, prose } from "./elements.mjs";
import { FUNCTION_COLUMNS } from "./functions.mjs";
import { count } from "./model.mjs";
import { TALLY_COLUMNS, Table } from "./table.mjs";

const FINDINGS_SHOWN = 100;

const section = (title, properties, ...children) => element("section", properties, element("h2", {}, title), ...children);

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
  const killable = mutants.filter((mutant) => mutant.suggestedTest).length;
  const [text, line] = killable
    ? [`${count(suggestedTests.length, "suggested test")} would kill ${count(killable, "mutant")}. To add them:`, " --write"]
    : ["To get tests that kill survivors:", ""];
  return section("Next", { id: "next-step" }, element("p", {}, text), command(`cargo mutest suggest${line}`, "suggest command"));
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
  const noFindings = element("p", {}, prose("None. `cargo mutest audit` also looks for tests that check nothing."));
  const functions = () => new Table(FUNCTION_COLUMNS, { batch: 5 }).show(report.functions, "-undetected").root;
  const parts = [
    ...report.warnings.map((warning) => element("p", { className: "warning" }, prose(warning))),
    scoreCard(report),
    nextStep(report),
    mutants.length > 0 && section("Files", { className: "files" }, filesTable(report.files)),
    mutants.length > 0 && section("Functions", {}, functions()),
    diagnoses.length > 0 &&
      section("Why mutants go undetected", {}, element("div", { className: "diagnoses" }, diagnoses.map(diagnosisCard))),
    section("Test findings", { id: "findings" }, findings.length ? findings.map(findingsCard) : noFindings),
    element("footer", {}, report.notes.map((note) => element("p", {}, prose(note)))),
  ];
  root.append(...parts.filter(Boolean));
  return () => {};
}
