import { FILTERS } from "./address.mjs";
import { isUndetected, placeOf, plainText } from "./model.mjs";
import { functionsNamed } from "./names.mjs";

/** Shorter words, such as `add`, are more likely code than the start of an id. */
const ID_PREFIX = /^[0-9a-f]{4,}$/;

/** For each filter that has a menu, the choices that a mutant counts under. */
export const MENUS = {
  status: (mutant) => [mutant.status, isUndetected(mutant) && "undetected", mutant.suggestedTest && "suggested"].filter(Boolean),
  diagnosis: (mutant) => [mutant.diagnosis?.kind],
  operator: (mutant) => [mutant.operator],
  file: (mutant) => [mutant.file.path],
};

const normal = (text) => text.trim().replace(/\s+/g, " ").toLowerCase();

/**
 * The mutants that pass the filters, and how many each choice of each menu would list in their place.
 * Choosing another file also ends the filter by function.
 */
export function filtered(report, state) {
  const filters = FILTERS.filter((name) => state[name]).map((name) => [name, filterFor(report, name, state[name])]);
  const menus = Object.entries(MENUS);
  const counts = Object.fromEntries(menus.map(([name]) => [name, new Map()]));
  const listed = [];
  for (const mutant of report.mutants) {
    const failed = filters.filter(([, passes]) => !passes(mutant));
    if (failed.length === 0) listed.push(mutant);
    for (const [name, choicesOf] of menus) {
      const replaced = name === "file" && mutant.file.path !== state.file ? ["file", "function"] : [name];
      if (!failed.every(([other]) => replaced.includes(other))) continue;
      for (const choice of choicesOf(mutant)) counts[name].set(choice, (counts[name].get(choice) ?? 0) + 1);
    }
  }
  return { listed, counts };
}

function filterFor(report, name, value) {
  if (name in MENUS) return (mutant) => MENUS[name](mutant).includes(value);
  if (name === "function") return (mutant) => mutant.function === value;
  if (name === "suggestedTest") return (mutant) => mutant.suggestedTest && report.suggestedTests[value]?.kills.includes(mutant.id);
  if (name === "search") return searchFor(report, value);
  const test = report.tests.find(({ id }) => id === value);
  return (mutant) => mutant[name === "killedBy" ? name : "coveredBy"].includes(test);
}

/** A function's name finds that function alone. Other text is looked for everywhere. */
function searchFor(report, typed) {
  const named = new Set(functionsNamed(report.functions, typed).map(({ file, name }) => `${file.path} ${name}`));
  if (named.size) return (mutant) => named.has(`${mutant.file.path} ${mutant.function}`);
  const text = normal(typed);
  const linesOf = (file) => (file.searchedLines ??= file.source.split("\n").map(normal));
  const wordsOf = (mutant) => (mutant.searched ??= normal(`${placeOf(mutant)} ${mutant.function} ${plainText(mutant.description)}`));
  const isId = ID_PREFIX.test(text);
  const holds = (mutant) =>
    (isId && mutant.id.startsWith(text)) ||
    linesOf(mutant.file)[mutant.location.start.line - 1].includes(text) ||
    wordsOf(mutant).includes(text);
  if (report.mutants.some(holds)) return holds;
  // No mutant starts on such a line, but one may replace it along with others.
  return ({ file, location: { start, end } }) => linesOf(file).slice(start.line, end.line).some((line) => line.includes(text));
}

/** The rows in the order that `sort` names: a column's key, after `-` if descending. Rows with no value come last. */
export function sorted(rows, columns, sort) {
  const direction = sort.startsWith("-") ? -1 : 1;
  const valueOf = columns.find(({ key }) => key === sort.replace(/^-/, ""))?.value ?? (() => 0);
  const compare = (left, right) =>
    left === null || right === null ? (left === null) - (right === null) : direction * ((left > right) - (left < right));
  return rows.toSorted((left, right) => compare(valueOf(left), valueOf(right)));
}
