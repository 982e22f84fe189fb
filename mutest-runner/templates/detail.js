const TESTS_AT_FIRST = 20;
const WORD = /[\p{L}\p{N}_]+|[<>=!&|+\-*/%^]+|[^]/gu;
const DEPTH = new Map([..."([{)]}"].map((bracket, index) => [bracket, index < 3 ? 1 : -1]));

/** The lines that a mutant touches, split into what it keeps and what it changes. */
function changeOf({ file, location, replacement }) {
  const [start, end] = [location.start, location.end].map((position) => offsetIn(file, position));
  const [old, edited] = [file.source.slice(start, end), replacement].map((text) => text.match(WORD) ?? []);
  const shorter = Math.min(old.length, edited.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === edited[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === edited.at(-1 - tail)) tail++;
  // A bracket that the change opens is closed in it too.
  const opened = edited.slice(head, edited.length - tail).reduce((depth, word) => depth + (DEPTH.get(word) ?? 0), 0);
  for (let open = opened; open > 0 && tail > 0; ) open += DEPTH.get(edited.at(-tail--)) ?? 0;
  const starts = lineStarts(file);
  return {
    before: file.source.slice(starts[location.start.line - 1], start) + old.slice(0, head).join(""),
    removed: old.slice(head, old.length - tail).join(""),
    added: edited.slice(head, edited.length - tail).join(""),
    after: old.slice(old.length - tail).join("") + file.source.slice(end, starts[location.end.line]),
  };
}

function diffOf(mutant) {
  const { removed, added, ...kept } = changeOf(mutant);
  const before = kept.before.slice(kept.before.lastIndexOf("\n") + 1);
  const after = kept.after.split(/\r?\n/)[0];
  const indent = before.match(/^[ \t]*/)[0];
  const dedent = (text) => text.replaceAll("\r\n", "\n").replaceAll("\n" + indent, "\n");
  const side = (tag, changed) =>
    (before + changed + after).trim() &&
    element(tag, {}, before.slice(indent.length), changed && element("mark", {}, dedent(changed)), after);
  return element("div", { className: "diff" }, side("del", removed), side("ins", added));
}

function testList(heading, tests) {
  if (!tests.length) return null;
  const item = ({ name, place }) =>
    element("li", {}, element("code", {}, name), " ", element("span", { className: "place" }, place));
  const list = element("ul", {}, tests.slice(0, TESTS_AT_FIRST).map(item));
  const showRest = ({ target }) => {
    for (const test of tests.slice(TESTS_AT_FIRST)) list.append(item(test));
    byId("detail").focus({ preventScroll: true });
    target.remove();
  };
  const more = tests.length > TESTS_AT_FIRST && element("button", { onclick: showRest }, "Show all");
  return element("div", {}, element("h3", {}, `${heading} ${count(tests.length, "test")}`), list, more);
}

function diagnosisOf({ kind, message, observed }) {
  const row = ({ expression, values, more }) =>
    element("li", {}, element("code", {}, `${expression} = ${values.join(", ")}${more ? ", …" : ""}`));
  return [
    element("p", { className: "diagnosis" }, element("b", {}, kind), " ", prose(message)),
    observed.length > 0 && element("h3", {}, "Observed"),
    element("ul", {}, observed.map(row)),
  ];
}

/** The contents of the pane that tells all about one mutant. */
function detailOf(mutant, testsIn) {
  const heading = element(
    "div",
    { className: "heading" },
    element("b", { className: `status ${mutant.status}` }, statusLabels.get(mutant.status)),
    element("span", { className: "what" }, prose(mutant.description)),
    element("a", { href: `#${mutant.id}`, title: "Link to this mutant" }, element("code", {}, mutant.id)),
  );
  const place = `${placeOf(mutant)} · ${mutant.function} · ${mutant.operator}`;
  const story = element(
    "div",
    {},
    diffOf(mutant),
    mutant.reason && element("p", {}, prose(mutant.reason)),
    mutant.diagnosis && diagnosisOf(mutant.diagnosis),
  );
  const evidence = element(
    "div",
    {},
    testList(mutant.cause ? `Detected through ${mutant.cause} by` : "Detected by", testsIn(mutant.killedBy)),
    testList("Reached by", testsIn(mutant.coveredBy)),
    isUndetected(mutant) && [
      element("h3", {}, "Prove a new test with"),
      element("code", { className: "command" }, `cargo mutest run --mutant ${mutant.id}`),
    ],
  );
  const columns = element("div", { className: "columns" }, story, evidence);
  return [heading, element("p", { className: "place" }, place), columns];
}

