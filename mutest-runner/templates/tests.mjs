import { addressOf } from "./address.mjs";
import { command, element, placeLabel } from "./elements.mjs";
import { count } from "./model.mjs";
import { tableView } from "./table.mjs";

/** A column whose numbers lead to the mutants that they count. */
function mutantsColumn(key, title, filtersOf) {
  const link = (test) => element("a", { href: addressOf(filtersOf(test.id)) }, test[key].toLocaleString("en"));
  return { key, title, value: (test) => test[key], cell: (test) => (test[key] ? link(test) : "0") };
}

const TEST_COLUMNS = [
  {
    key: "name",
    title: "Test",
    ascending: true,
    value: ({ name }) => name.toLowerCase(),
    cell: ({ name, place, target, finding, evidence }) => [
      element("code", {}, name),
      placeLabel(`${place} · ${target}`),
      evidence && element("span", { className: "evidence" }, element("b", { className: "finding" }, finding), ` ${evidence}`),
    ],
  },
  { key: "finding", title: "Finding", ascending: true, wide: true, value: (test) => test.finding ?? null, cell: (test) => test.finding },
  mutantsColumn("reaches", "Reaches", (id) => ({ reachedBy: id })),
  mutantsColumn("kills", "Kills", (id) => ({ killedBy: id })),
  mutantsColumn("misses", "Survivors", (id) => ({ reachedBy: id, status: "undetected" })),
];

function auditLead({ audited, tests }) {
  const caveat = "A run stops at a mutant's first kill, so a test with no kills may still be sound: another got there first. ";
  if (!audited) {
    const advice = "The audit tries each such test further, and finds those that check nothing.";
    return [element("p", {}, caveat, advice), command("cargo mutest audit", "audit command")];
  }
  const hollow = tests.filter(({ finding }) => finding === "reaches-nothing" || finding === "checks-nothing").length;
  const result = hollow ? `found ${count(hollow, "test")} that cannot catch a bug` : "was clean";
  return element("p", {}, caveat, `The audit tried each such test further, and ${result}.`);
}

export function testsView(root, report, navigate) {
  const lead = auditLead(report);
  const rows = report.tests.toSorted((left, right) => right.kills - left.kills);
  const textOf = ({ name, place, finding }) => `${name} ${place} ${finding ?? ""}`;
  return tableView(root, { title: "Tests", lead, columns: TEST_COLUMNS, rows, defaultSort: "finding", textOf }, navigate);
}
