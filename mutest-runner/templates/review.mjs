// What the gate, `compare` and `suggest` found besides mutants.

import { addressOf } from "./address.mjs";
import { element, prose, section } from "./elements.mjs";
import { count } from "./model.mjs";

const cardOf = (className, heading, ...children) =>
  element("div", { className: `card entry ${className}` }, element("h3", {}, heading), ...children);

/** Pairs of a label and the code that it names. */
const codeRows = (rows) =>
  element("dl", {}, Object.entries(rows).map(([label, code]) => [element("dt", {}, label), element("dd", {}, element("pre", {}, code))]));

/** A place leads to its line's first mutant, where the report has one. */
function placeLink({ mutants }, path, line) {
  const text = line ? `${path}:${line}` : path;
  const mutant = mutants.find(({ file, location }) => file.path === path && location.start.line === line);
  if (!mutant) return element("span", { className: "place" }, text);
  return element("a", { href: addressOf({ file: path, id: mutant.id }) }, text);
}

/** Links to those of the mutants that the report holds. */
function mutantLinks(report, label, ids) {
  const item = ({ id, description }) => element("li", {}, element("a", { href: addressOf({ id }) }, prose(description)));
  const items = report.mutants.filter(({ id }) => ids.includes(id)).map(item);
  return items.length > 0 && [element("p", {}, label), element("ul", {}, items)];
}

function gateSection(report, findings) {
  const blocking = findings.filter(({ blocks }) => blocks);
  const advice = findings.filter(({ blocks }) => !blocks);
  const card = ({ label, blocks, file, line, message, fix, fixCode, mutants }) =>
    cardOf(
      blocks ? "blocks" : "advises",
      [element("b", {}, `${blocks ? "Blocks" : "Advice"}: ${label}`), " ", placeLink(report, file, line)],
      element("p", {}, prose(message)),
      fix.some(Boolean) && element("p", {}, element("b", {}, "Fix: "), prose(fix)),
      fixCode && element("pre", {}, fixCode),
      mutantLinks(report, "Mutants:", mutants),
    );
  const title = blocking.length ? `The gate failed on ${count(blocking.length, "finding")}` : "The gate passed, with advice";
  return section(title, { id: "gate" }, [...blocking, ...advice].map(card));
}

function differencesSection(report, differences) {
  const card = ({ file, line, function: name, input, before, after, test }) => {
    const hasMutants = report.functions.some((it) => it.file.path === file && it.name === name);
    const code = element("code", {}, name);
    const link = hasMutants ? element("a", { href: addressOf({ file, function: name }) }, code) : code;
    const heading = [link, " ", placeLink(report, file, line)];
    return cardOf("blocks", heading, codeRows({ Input: input, Before: before, After: after, ...(test && { Test: test }) }));
  };
  return section(`The change alters behaviour: ${count(differences.length, "difference")}`, { id: "differences" }, differences.map(card));
}

function panicsSection(report) {
  const card = ({ input, message, file, line, notUnder }) =>
    cardOf(
      "blocks",
      placeLink(report, file, line),
      codeRows({ Input: input, Result: message }),
      mutantLinks(report, "One of these mutants may be the fix, as it gets past this input:", notUnder),
    );
  const title = `The unmutated code panics or hangs on ${count(report.panics.length, "input")}`;
  return section(title, { id: "panics" }, report.panics.map(card));
}

/** The sections that the report has something for. */
export function reviewSections(report) {
  const { findings = [], differences = [] } = report.review ?? {};
  const isClean = report.review && !findings.length && !differences.length;
  const isFinding = ({ file, line }) => findings.some((it) => it.kind === "changed-behaviour" && it.file === file && it.line === line);
  const untold = differences.filter((difference) => !isFinding(difference));
  return [
    isClean && section("The change", { id: "gate" }, element("p", {}, "Nothing was found in it.")),
    findings.length > 0 && gateSection(report, findings),
    untold.length > 0 && differencesSection(report, untold),
    report.panics.length > 0 && panicsSection(report),
  ];
}
