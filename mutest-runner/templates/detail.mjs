import { addressOf } from "./address.mjs";
import { changeOf } from "./change.mjs";
import { command, copyButton, element, prose } from "./elements.mjs";
import { count, isUndetected, placeOf } from "./model.mjs";

const TESTS_AT_FIRST = 20;
/** How many characters a small screen shows on each side of a change. */
const NEAR_CHANGE = 18;

/** Text that a small screen replaces with `…`. */
const far = (characters) => characters.length > 0 && element("span", { className: "far" }, element("span", {}, characters.join("")));

function diffOf(mutant) {
  const { removed, added, ...kept } = changeOf(mutant);
  const before = kept.before.slice(kept.before.lastIndexOf("\n") + 1);
  const after = kept.after.split(/\r?\n/)[0];
  const indent = before.match(/^[ \t]*/)[0];
  const dedent = (text) => text.replaceAll("\r\n", "\n").replaceAll("\n" + indent, "\n");
  const [head, tail] = [[...before.slice(indent.length)], [...after]];
  const side = (tag, changed) =>
    (before + changed + after).trim() &&
    element(
      tag,
      {},
      [far(head.slice(0, -NEAR_CHANGE)), head.slice(-NEAR_CHANGE).join("")],
      changed && element("mark", {}, dedent(changed)),
      [tail.slice(0, NEAR_CHANGE).join(""), far(tail.slice(NEAR_CHANGE))],
    );
  return element("div", { className: "diff" }, side("del", removed), side("ins", added));
}

function testList(heading, tests) {
  if (!tests.length) return null;
  const item = ({ name, place }) =>
    element("li", {}, element("code", {}, name), " ", element("span", { className: "place" }, place));
  const list = element("ul", { tabIndex: -1 }, tests.slice(0, TESTS_AT_FIRST).map(item));
  const showRest = ({ target }) => {
    for (const test of tests.slice(TESTS_AT_FIRST)) list.append(item(test));
    list.focus({ preventScroll: true });
    target.remove();
  };
  const more = tests.length > TESTS_AT_FIRST && element("button", { onclick: showRest }, "Show all");
  return element("div", {}, element("h3", {}, `${heading} ${count(tests.length, "test")}`), list, more);
}

function observedValues({ observed }) {
  const row = ({ expression, values, more }) =>
    element("li", {}, element("code", {}, `${expression} = ${values.join(", ")}${more ? ", …" : ""}`));
  return observed.length > 0 && [element("h3", {}, "Observed"), element("ul", {}, observed.map(row))];
}

function suggestionFor({ suggestedTest, noInputFound }) {
  if (!suggestedTest) return noInputFound && element("p", {}, element("code", {}, "cargo mutest suggest"), ": ", prose(noInputFound), ".");
  const { name, file, input, code, kills } = suggestedTest;
  const what = suggestedTest.extends ? `lines for the test ${name} in ${file}, which kill` : `test for ${file}, which kills`;
  const test = element("pre", {}, code);
  return element(
    "div",
    { className: "suggestion" },
    element("h3", {}, `Suggested ${what} ${count(kills.length, "mutant")} `, copyButton(test, "test")),
    test,
    element("p", { className: "place" }, "Input: ", element("code", {}, input)),
    element("p", { className: "place" }, "Its expected value is what the code does now, which may be a bug."),
  );
}

/** The contents of the pane that tells all about one mutant. What a small screen must show comes first. */
export function detailOf(mutant, rerunArguments) {
  const { diagnosis } = mutant;
  const id = element("code", {}, mutant.id);
  const link = element("a", { href: `#${mutant.id}`, title: "Link to this mutant", id: "link-to-mutant" }, id);
  const heading = element(
    "div",
    { className: "heading" },
    element("b", { className: `status ${mutant.status}` }, mutant.label),
    element("span", { className: "what" }, prose(mutant.description)),
    element("span", { className: "id" }, link, " ", copyButton(id, "id")),
  );
  const href = addressOf({ file: mutant.file.path, function: mutant.function, id: mutant.id });
  const inFunction = element("a", { href, id: "link-to-function" }, mutant.function);
  const story = element(
    "div",
    {},
    diffOf(mutant),
    mutant.reason && element("p", {}, prose(mutant.reason)),
    diagnosis && element("p", { className: "diagnosis" }, element("b", {}, diagnosis.kind), " ", prose(diagnosis.message)),
    element("p", { className: "place" }, `${placeOf(mutant)} · `, inFunction, ` · ${mutant.operator}`),
    suggestionFor(mutant),
  );
  const evidence = element(
    "div",
    {},
    isUndetected(mutant) && [
      element("h3", {}, "Prove a new test with"),
      command(`cargo mutest run --mutant ${mutant.id}${rerunArguments}`, "rerun command"),
    ],
    diagnosis && observedValues(diagnosis),
    testList(mutant.cause ? `Detected through ${mutant.cause} by` : "Detected by", mutant.killedBy),
    testList("Reached by", mutant.coveredBy),
  );
  return [heading, element("div", { className: "columns" }, story, evidence)];
}
