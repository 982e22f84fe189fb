// The report's data with its parts linked to each other. Nothing here touches the page.

import { shortNames } from "./names.mjs";

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const isUndetected = (mutant) => mutant.status === "Survived" || mutant.status === "NoCoverage";
export const placeOf = ({ file, location }, path = file.path) => `${path}:${location.start.line}:${location.start.column}`;
/** A sentence comes in parts, of which every second is code. */
export const plainText = (parts) => parts.join("`");

/** Adds to the data what the views look up, and lists the mutants that need work first. */
export function linked(report) {
  const statuses = new Map(report.statuses.map((status, rank) => [status.name, { ...status, rank }]));
  const testSets = report.testSets.map((set) => set.map((index) => report.tests[index]));
  const suggested = new Map(report.suggestedTests.flatMap((test) => test.kills.map((id) => [id, test])).reverse());
  const names = shortNames(report.files.map(({ path }) => path));
  for (const [index, file] of report.files.entries()) {
    file.shortName = names[index];
    for (const it of file.functions) it.file = file;
    for (const mutant of file.mutants) {
      const [line, column, endLine, endColumn] = mutant.location;
      mutant.location = { start: { line, column }, end: { line: endLine, column: endColumn } };
      mutant.file = file;
      mutant.label = statuses.get(mutant.status).label;
      mutant.coveredBy = testSets[mutant.coveredBy];
      mutant.killedBy = testSets[mutant.killedBy];
      mutant.suggestedTest = isUndetected(mutant) ? suggested.get(mutant.id) : undefined;
    }
  }
  const rank = (mutant) => statuses.get(mutant.status).rank;
  const mutants = report.files.flatMap((file) => file.mutants).sort((left, right) => rank(left) - rank(right));
  countPerTest(report.tests, "reaches", mutants.map((mutant) => mutant.coveredBy));
  countPerTest(report.tests, "kills", mutants.map((mutant) => mutant.killedBy));
  countPerTest(report.tests, "misses", mutants.filter(isUndetected).map((mutant) => mutant.coveredBy));
  return { ...report, mutants, functions: report.files.flatMap((file) => file.functions) };
}

/** Mutants share their sets of tests, so each set is gone through once. */
function countPerTest(tests, field, sets) {
  for (const test of tests) test[field] = 0;
  const uses = new Map();
  for (const set of sets) uses.set(set, (uses.get(set) ?? 0) + 1);
  for (const [set, number] of uses) for (const test of set) test[field] += number;
}

/** Columns count UTF-16 units, as JavaScript's strings do. */
export function offsetIn(file, { line, column }) {
  return lineStarts(file)[line - 1] + column - 1;
}

/** Ends with the start of one line more than the file has. */
export function lineStarts(file) {
  if (!file.starts) {
    const text = file.source.endsWith("\n") ? file.source : file.source + "\n";
    file.starts = [0];
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) file.starts.push(at + 1);
  }
  return file.starts;
}
