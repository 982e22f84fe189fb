// The page's modules that need no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addressOf, stateOf } from "../../../../templates/address.mjs";
import { changeOf, gist } from "../../../../templates/change.mjs";
import { filtered, sorted } from "../../../../templates/filter.mjs";
import { TOKEN_CLASSES, highlight } from "../../../../templates/highlight.mjs";
import { linked } from "../../../../templates/model.mjs";
import { functionsNamed, shortNames } from "../../../../templates/names.mjs";

const SOURCE = "fn add() {\r\n    save(a  + 1);\r\n}\r\nfn add_all() {\r\n    add()\r\n}";

function sample() {
  const mutant = (id, status, name, location, replacement, coveredBy, killedBy) =>
    ({ id, status, function: name, location, replacement, coveredBy, killedBy, operator: "body", description: [""] });
  const mutants = [
    mutant("add000000001", "Killed", "Cart::add", [2, 13, 2, 14], "-", 1, 2),
    mutant("add000000002", "Survived", "Cart::add", [2, 15, 2, 16], "max(1)", 1, 0),
    mutant("fff000000003", "NoCoverage", "add_all", [4, 14, 6, 2], "{}", 0, 0),
  ];
  return linked({
    statuses: ["Survived", "NoCoverage", "Killed"].map((name) => ({ name, label: name })),
    tests: [{ id: "t1" }, { id: "t2" }],
    testSets: [[], [0, 1], [1]],
    suggestedTests: [{ kills: ["add000000001", "add000000002"] }],
    files: [{ path: "a.rs", source: SOURCE, mutants, functions: [{ name: "Cart::add" }, { name: "add_all" }] }],
  });
}

const found = (state) => filtered(sample(), state).listed.map(({ id }) => id.at(-1)).join("");

test("a state survives its address", () => {
  for (const state of [
    { view: "overview" },
    { view: "tests" },
    { view: "functions", sort: "-score", search: "a=b&c #é+%" },
    { view: "mutants", id: "cf40e1" },
    { view: "mutants", status: "Survived", function: "<T as A>::f", id: "cf40e1" },
  ]) {
    assert.deepEqual(stateOf(addressOf(state)), state);
  }
  assert.deepEqual(stateOf("#view=other&nonsense=1&file=%"), { view: "mutants", file: "%" });
});

test("tests get their counts, and only undetected mutants a suggestion", () => {
  const { tests, mutants } = sample();
  assert.deepEqual(tests.map(({ reaches, kills, misses }) => [reaches, kills, misses]), [[2, 0, 1], [2, 1, 1]]);
  assert.deepEqual(mutants.map((mutant) => Boolean(mutant.suggestedTest)), [true, false, false]);
});

test("a search takes a function's exact name, else ids, lines and parts of names", () => {
  const results = { add: "21", "Cart::add": "21", add_: "3", "SAVE(a + 1)": "21", fff0: "3", "add();": "", "    add()\n": "3" };
  for (const [search, ids] of Object.entries(results)) assert.equal(found({ search }), ids, search);
});

test("a menu's counts leave out its own filter and no other", () => {
  const { counts } = filtered(sample(), { status: "Killed", reachedBy: "t1" });
  assert.deepEqual(Object.fromEntries(counts.status), { Survived: 1, undetected: 1, suggested: 1, Killed: 1 });
  assert.deepEqual(Object.fromEntries(counts.file), { "a.rs": 1 });
  assert.deepEqual([found({ killedBy: "t2" }), found({ killedBy: "t1" }), found({ reachedBy: "gone" })], ["1", "", ""]);
});

test("a function is found by any name that a caller would write", () => {
  const names = ["Version<'a>::compare_to", "<Version<'a> as fmt::Display>::fmt", "digits", "more_digits", "Map<K, fn() -> V>::get"];
  const functions = names.map((name) => ({ name, file: { path: "crates/semver/src/parse/mod.rs" } }));
  const spellings = [
    ["Version::compare_to", "Version::<'a>::compare_to", "pub fn compare_to<V>(&self"],
    ["Version::fmt", "Display::fmt", "fn fmt", names[1]],
    ["fn digits", "pub(crate) const fn  digits(n: u64)", "crate::parse::digits", "semver::parse::digits"],
    ["more_digits"],
    ["Map::get"],
  ];
  for (const [index, texts] of spellings.entries()) {
    for (const text of texts) assert.deepEqual(functionsNamed(functions, text), [functions[index]], text);
  }
  for (const text of ["", "fn", "<>", "Other::compare_to", "digits(1)"]) assert.deepEqual(functionsNamed(functions, text), [], text);
});

test("a name finds methods too, and a path may be a call, start at the crate or be cut short", () => {
  const functions = ["total", "Cart<T>::total", "Cart<T>::add"].map((name) => ({ name, file: { path: "src/cart.rs" } }));
  const results = { total: "01", "Cart::total()": "1", "shop::cart::total": "0", "shop::cart::Cart::add": "2", "Cart::tot": "1", "Cart::": "12", "mem::total": "" };
  for (const [text, found] of Object.entries(results)) {
    assert.equal(functionsNamed(functions, text).map((it) => functions.indexOf(it)).join(""), found, text);
  }
});

test("files of one name are told apart", () => {
  const paths = ["src/a/mod.rs", "src/b.rs", "one/src/lib.rs", "two/src/lib.rs", "src/lib.rs"];
  assert.deepEqual(shortNames(paths), ["a/mod.rs", "b.rs", "one/src/lib.rs", "two/src/lib.rs", "src/lib.rs"]);
});

test("rows without a value come last in both directions", () => {
  const columns = [{ key: "n", value: (row) => row }];
  assert.deepEqual(sorted([2, null, 10, 1], columns, "n"), [1, 2, 10, null]);
  assert.deepEqual(sorted([2, null, 10, 1], columns, "-n"), [10, 2, 1, null]);
  assert.deepEqual(sorted([2, 1], columns, "unknown"), [2, 1]);
});

test("a change is split from what it keeps", () => {
  const [literal, , operator] = sample().mutants;
  assert.deepEqual(changeOf(operator), { before: "    save(a  ", removed: "+", added: "-", after: " 1);\r\n" });
  assert.equal(gist(literal), "max(1)");
});

test("comments nest, and strings hide them", () => {
  const classOf = (source, part) => TOKEN_CLASSES[highlight(source)[source.indexOf(part)]];
  assert.equal(classOf("/* /* */ fn */ let", "fn"), "comment");
  assert.equal(classOf('r#"" // "# let', "let"), "keyword");
  assert.equal(classOf("'\"' f(1)", "f"), "call");
});
