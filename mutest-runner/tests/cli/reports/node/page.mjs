// The views and controls, on the reports that page.rs makes. Most are of `tests/cases/checkout`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { check, expected, folder } from "./browser.mjs";

const { id, score, suggestedCode } = expected;
const isUndetected = ({ status }) => status === "Survived" || status === "NoCoverage";

function stored(report) {
  const { files, testFiles } = JSON.parse(readFileSync(`${folder}/${report}/report.json`, "utf8"));
  const mutants = Object.entries(files).flatMap(([file, { mutants }]) => mutants.map((it) => ({ ...it, file })));
  return { files, mutants, tests: Object.values(testFiles).flatMap((file) => file.tests) };
}

const { files, mutants } = stored("plain");
const idsOf = (list) => list.map((mutant) => mutant.id).sort();
const listed = (page) => page.$$eval("#list a", (links) => links.map((link) => link.hash.slice(-12)).sort());
const selected = (page) => page.textContent("#link-to-mutant");
const focused = (page) => page.evaluate(() => document.activeElement.id || document.activeElement.name || document.activeElement.tagName);
const column = async (page, view, number) =>
  (await page.locator(`#${view}-view tbody tr > :nth-child(${number})`).allTextContents()).map(parseFloat);

for (const report of ["plain", "audited", "suggested"]) {
  const { mutants, tests } = stored(report);

  check(report, "the functions are sorted by need, sort otherwise, and lead to their code", async ({ page, open, shows }) => {
    await open("#functions");
    const undetected = await column(page, "functions", 3);
    assert.equal(undetected.length, new Set(mutants.map((it) => it.file + it.function)).size);
    assert.equal(undetected.reduce((sum, number) => sum + number), mutants.filter(isUndetected).length);
    assert.deepEqual(undetected, undetected.toSorted((left, right) => right - left));

    await page.click("#functions-view th >> text=Score");
    await page.reload();
    const scores = (await column(page, "functions", 2)).filter((score) => !isNaN(score));
    assert.deepEqual(scores, scores.toSorted((left, right) => left - right));

    await page.click("#functions-view a >> text=loyalty_discount");
    await shows("#source .line", "fn loyalty_discount");
    assert.deepEqual(await listed(page), idsOf(mutants.filter((it) => it.function === "loyalty_discount")));
  });

  check(report, "the tests show what they reach and kill", async ({ page, open, shows }) => {
    await open("#tests");
    await shows("#tests-view p", "a test with no kills may still be sound");
    await shows("#tests-view .lead", report === "audited" ? "that cannot catch a bug" : "cargo mutest audit");
    assert.equal((await column(page, "tests", 3)).length, tests.length);
    const findings = await page.locator("#tests-view .finding").allTextContents();
    assert.deepEqual(findings.sort(), tests.flatMap((test) => test.finding ?? []).sort());
    assert.equal(findings.includes("checks-nothing"), report === "audited");

    const { id, name } = tests.find((test) => test.id === mutants.find((it) => it.killedBy).killedBy[0]);
    await page.fill("#tests-view input", name);
    for (const [cell, field] of [[3, "coveredBy"], [4, "killedBy"]]) {
      const own = mutants.filter((mutant) => mutant[field]?.includes(id));
      assert.deepEqual(await column(page, "tests", cell), [own.length]);
      await page.click(`#tests-view tbody tr > :nth-child(${cell}) a`);
      await shows("#narrowed", name);
      assert.deepEqual(await listed(page), idsOf(own));
      await page.goBack();
      await shows("#tests-view tbody", name);
    }
  });

  check(report, "a survivor has its diff, its diagnosis and any suggested test", async ({ page, open, shows, texts }) => {
    await open(`#${id.slice(0, 8)}`);
    assert.deepEqual(await texts("#detail del"), ["if years >= 3 { subtotal / 10 } else { 0 }"]);
    assert.deepEqual(await texts("#detail ins"), ["if years > 3 { subtotal / 10 } else { 0 }"]);
    await shows("#detail .diagnosis", "years = 3");
    await shows("#detail li", "loyal_customer_saves_a_tenth");
    await shows("#source .keyword", "pub");
    assert.deepEqual(await texts("#detail pre"), report === "suggested" ? [suggestedCode] : []);
  });
}

check("plain", "the overview leads to a file's mutants", async ({ page, open, shows, texts }) => {
  await open();
  assert.deepEqual(await texts("h1"), [score]);
  assert.equal((await texts(".files tbody th"))[0], "src/orders.rs");
  await shows("#findings", "refund_halves_after_a_month");
  await page.click(".files >> text=src/orders.rs");
  await page.click(`#source a[href$="${id}"]`);
  await shows("#detail", id);
});

check("plain", "each menu counts what the other filters let through", async ({ page, open, shows, texts }) => {
  await open("#mutants");
  await page.selectOption("[name=file]", "src/orders.rs");
  await page.selectOption("[name=operator]", "comparison");
  const survivors = mutants.filter((it) => it.status === "Survived" && it.mutatorName === "comparison");
  const inFile = survivors.filter((it) => it.file === "src/orders.rs");
  assert.deepEqual(await texts("option[value=Survived]"), [`Survived (${inFile.length})`]);
  await page.selectOption("[name=status]", "Survived");
  assert.deepEqual(await listed(page), idsOf(inFile));
  await page.selectOption("[name=diagnosis]", "boundary");
  assert.deepEqual(new Set(await texts("#list .status")), new Set(["Survived · boundary"]));
  await page.selectOption("[name=operator]", "body");
  await shows("#count", "No mutant matches");
});

check("plain", "after a click on a function, each file's count is what choosing it lists", async ({ page, open, shows, texts }) => {
  for (const file of Object.keys(files)) {
    await open("#functions");
    await page.click("#functions-view a >> text=loyalty_discount");
    await shows("#narrowed", "loyalty_discount");
    const [label] = await texts(`option[value="${file}"]`);
    await page.selectOption("[name=file]", file);
    assert.equal(label, `${file} (${(await listed(page)).length})`);
  }
});

check("plain", "j and k step right after a choice in a menu, and leave the choice alone", async ({ page, open, shows }) => {
  await open("#mutants");
  await page.focus("[name=status]");
  await page.selectOption("[name=status]", "Survived");
  for (const [key, position] of [["j", "2 of"], ["k", "1 of"]]) {
    await page.keyboard.press(key);
    await shows("#position", position);
    assert.equal(await page.inputValue("[name=status]"), "Survived");
  }
});

check("plain", "a view is as it was left", async ({ page, open, shows }) => {
  await open("#status=Survived");
  await page.keyboard.press("j");
  const [list, mutant] = [await listed(page), await selected(page)];
  await page.click("#to-tests");
  await page.fill("#tests-view input", "loyal");
  await page.click("#to-mutants");
  await shows("#detail", mutant);
  assert.deepEqual(await listed(page), list);
  await page.click("#to-tests");
  await shows("#tests-view input");
  assert.equal(await page.inputValue("#tests-view input"), "loyal");
});

check("plain", "a search finds a line's text and a function's name", async ({ page, open, shows }) => {
  await open();
  await page.keyboard.press("/");
  await page.keyboard.type("if years >= 3 {");
  const { line } = mutants.find((it) => it.id === id).location.start;
  const onLine = mutants.filter((it) => it.file === "src/orders.rs" && it.location.start.line === line);
  assert.deepEqual(await listed(page), idsOf(onLine));
  for (const { name } of files["src/orders.rs"].functions) {
    await page.fill("[name=search]", name);
    assert.deepEqual(await listed(page), idsOf(mutants.filter((it) => it.function === name)), name);
  }
  await page.fill("[name=search]", "fn refund");
  assert.deepEqual(await listed(page), idsOf(mutants.filter((it) => it.function === "refund")));
  await page.fill("[name=search]", "nowhere to be found");
  await shows("#count", "No mutant matches");
});

check("plain", "filters outlast a reload, Back and a copied address", async ({ page, open, shows }) => {
  await open("#mutants");
  await page.selectOption("[name=status]", "Survived");
  await page.fill("[name=search]", "years");
  await page.click("#list a >> nth=1");
  await shows("#position", "2 of");
  const [list, mutant, address] = [await listed(page), await selected(page), page.url()];
  const isAsBefore = async () => {
    await shows("#detail", mutant);
    assert.deepEqual([await listed(page), await page.inputValue("[name=search]")], [list, "years"]);
  };
  await page.reload();
  await isAsBefore();
  await page.click("#to-tests");
  await page.goBack();
  await isAsBefore();
  await page.selectOption("[name=status]", "Killed");
  await page.goBack();
  await isAsBefore();
  await page.goto("about:blank");
  await page.goto(address);
  await isAsBefore();
});

check("plain", "Next, Previous, j and k go one mutant at a time", async ({ page, open }) => {
  await open("#status=Survived");
  const [first, second] = await page.$$eval("#list a", (links) => links.map((link) => link.hash.slice(-12)));
  for (const [act, wanted] of [
    [() => page.click("#next"), second],
    [() => page.click("#previous"), first],
    [() => page.keyboard.press("j"), second],
    [() => page.keyboard.press("k"), first],
    [() => page.keyboard.press("k"), first],
  ]) {
    await act();
    assert.equal(await selected(page), wanted);
  }
});

check("plain", "a link to an unknown id says so, and one to a filtered-out mutant shows it", async ({ open, shows, texts }) => {
  await open("#000000000000");
  await shows("#notice", "no mutant 000000000000");
  await open(`#status=Killed&id=${id}`);
  await shows("#detail", id);
  assert.deepEqual(await texts("#notice"), [""]);
});

check("suggested", "the id, the command and the test have copy buttons", async ({ page, open, shows }) => {
  await open(`#${id}`);
  for (const [what, text] of [["id", id], ["rerun command", `cargo mutest run --mutant ${id}`], ["test", suggestedCode]]) {
    await page.getByLabel(`Copy the ${what}`).click();
    await page.waitForFunction(async (text) => (await navigator.clipboard.readText()) === text, text);
  }
  await open(`#${expected.searchedInVain}`);
  await shows("#detail", "no input found in 900 tries");
});

check("suggested", "the overview leads to the suggested tests", async ({ page, open, shows }) => {
  for (const link of ["1 suggested test would kill 1 mutant", "third_year"]) {
    await open("#");
    await page.click(`#next-step a >> text=${link}`);
    await shows("#detail pre", "fn third_year");
    assert.deepEqual(await listed(page), [id]);
  }
});

check("reviewed", "the gate's findings, the differences and the panics come first", async ({ page, open, shows, texts }) => {
  await open();
  assert.deepEqual((await texts("#overview-view h2")).slice(0, 2), ["The gate failed on 1 finding", "The change alters behaviour: 1 difference"]);
  assert.deepEqual(await texts("#gate h3 b"), ["Blocks: Untested", "Advice: Old gap", "Advice: Unnoticed"]);
  assert.deepEqual(await texts("#gate pre"), ["assert!(a < b);"]);
  assert.deepEqual(await texts("#differences pre"), ["loyalty_discount(10, 3)", "1", "<img src=x>"]);
  assert.deepEqual(await texts("#panics pre"), ["refund(0, 1)", "<img> overflowed"]);
  assert.equal(await page.locator("img").count(), 0);
  for (const [link, shown] of [["#gate h3 a", "years"], ["#gate li a", id], ["#panics li a", expected.searchedInVain]]) {
    await page.click(link);
    await shows("#detail", shown);
    await page.goBack();
  }
  await page.click("#differences a");
  await shows("#narrowed", "loyalty_discount");
});

check("compared", "differences alone come with no score and no other view", async ({ page, open, texts }) => {
  await open();
  assert.deepEqual(await texts("#overview-view :is(h1, h2)"), ["The change alters behaviour: 1 difference"]);
  assert.match(await page.title(), /1 difference/);
  assert.equal(await page.locator("nav:visible").count(), 0);
  for (const key of "jk/") await page.keyboard.press(key);
  assert.ok(await page.isVisible("#differences"));
});

check("plain", "Escape leaves the search and a menu as they are, and then the view", async ({ page, open }) => {
  await open("#search=years");
  for (const name of ["search", "status"]) {
    await page.press(`[name=${name}]`, "Escape");
    assert.equal(await focused(page), "mutants-view");
  }
  assert.equal(await page.inputValue("[name=search]"), "years");
  await page.keyboard.press("Escape");
  await page.waitForSelector("#overview-view");
});

check("awkward", "a clean audit says so", async ({ page, open, shows }) => {
  await open();
  await shows("#findings", "The audit was clean");
  await page.click("#to-tests");
  await shows("#tests-view .lead", "was clean");
});

check("awkward", "names tell the package, the files and the methods apart, and keep a backtick", async ({ page, open, shows, texts }) => {
  await open("#mutants");
  assert.match(await page.title(), /^sample: score/);
  assert.deepEqual(new Set((await texts("#list .place")).map((place) => place.split(":")[0])), new Set(["left/mod.rs", "right/mod.rs"]));
  assert.ok((await texts("#list .what code")).includes("self.0 == '`'"));
  await page.fill("[name=search]", "Token::is_tick");
  assert.deepEqual(await listed(page), idsOf(stored("awkward").mutants.filter((it) => it.function.endsWith("is_tick"))));
  await open("#view=functions&search=Token::is_tick");
  await shows("#functions-view tbody", "is_tick");
});

check("plain", "the theme follows the system until one is chosen, and that is kept", async ({ page, open }) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await open();
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  const dark = await background();
  assert.notEqual(dark, light);
  await page.emulateMedia({ colorScheme: "light" });
  await page.click("#theme");
  await page.reload();
  assert.equal(await background(), dark);
});

check("plain", "Tab visits every control in order, and a step keeps the focus", async ({ page, open, shows }) => {
  await open("#status=Survived");
  const stops = `to-overview to-functions to-tests to-mutants theme status diagnosis operator file search previous next
    A source detail link-to-mutant copy-id link-to-function copy-rerun-command`.split(/\s+/);
  await page.focus("#to-overview");
  for (const stop of stops) {
    assert.equal(await focused(page), stop);
    await page.keyboard.press("Tab");
  }
  for (const [control, key] of [["#next", "Enter"], ["#list [aria-current=true]", "ArrowDown"], ["#copy-id", "j"], ["#source", "j"]]) {
    const before = await selected(page);
    await page.focus(control);
    await page.keyboard.press(key);
    assert.notEqual(await selected(page), before);
    assert.equal(await page.locator(`${control}:focus`).count(), 1, control);
  }
  await open("#functions");
  await page.locator("#functions-view tbody a").first().press("Enter");
  await shows("#detail", "Reach");
  assert.equal(await focused(page), "mutants-view");
});

const shareInView = (locator) =>
  locator.evaluate((it) => new Promise((done) => new IntersectionObserver(([seen]) => done(seen.intersectionRatio)).observe(it)));

for (const [width, height] of [[320, 568], [375, 667], [568, 320], [844, 390]]) {
  check("awkward", `a phone of ${width}×${height} shows a change at the end of a long line`, async ({ page, open }) => {
    await page.setViewportSize({ width, height });
    await open(`#${expected.farRightId}`);
    for (const part of ["#detail del mark", "#detail ins mark"]) assert.ok((await shareInView(page.locator(part))) > 0.99, part);
  });

  check("suggested", `a phone of ${width}×${height} has the code and the reason in view`, async ({ page, open, shows }) => {
    await page.setViewportSize({ width, height });
    await open(`#${id}`);
    for (const part of ["#source .selected", "#detail ins", "#detail .diagnosis", "#next", "#theme"]) {
      assert.ok((await shareInView(page.locator(part).first())) > 0.99, `${part} is in view`);
    }
    await page.click("#toggle-filters");
    await page.selectOption("[name=status]", "Killed");
    await page.click("#toggle-list");
    await page.click("#list a >> nth=1");
    await shows("#detail", "Killed");
    for (const view of ["#", "#functions", "#tests"]) {
      await open(view);
      await shows(".sheet", "Surviv");
      assert.ok(await page.$$eval("html, header, .sheet, .table", (parts) => parts.every((it) => it.scrollWidth <= it.clientWidth)), view);
      assert.ok(await page.$$eval(".unbroken", (numbers) => numbers.every((it) => it.getClientRects().length <= 1)), view);
    }
  });
}

check("markup", "users' text stays text", async ({ page, open, shows, texts }) => {
  await open(`#${expected.markupId}`);
  assert.deepEqual(await texts("#detail ins"), ['name != "🦀 </script><img src=x>" && times > 100 % 7']);
  assert.deepEqual(await texts("#detail mark"), [">=", ">"]);
  assert.equal((await texts('[data-line="3"] .string')).join(""), '"🦀 </script><img src=x>"');
  await shows("#source .comment", "<img src=x onerror=");
  for (const _ of await texts("#list li")) {
    assert.equal(await page.locator("img").count(), 0);
    await page.keyboard.press("j");
  }
  await open("#id=<img src=x>");
  await shows("#notice", "img");
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await page.title(), /^sample: score/);
});

check("released", "a report of the first release has every view", async ({ page, open, shows }) => {
  await open();
  await shows("h1", "56.7%");
  for (const [view, text] of [["functions", "larger"], ["tests", "picks_the_larger"], ["mutants", "years >= 3"]]) {
    await page.click(`#to-${view}`);
    await shows(`#${view}-view`, text);
  }
});

check("large", "only what is in view is drawn", async ({ page, open, shows }) => {
  await open(`#${expected.large.id}`);
  await shows("#count", "of 40,000 mutants");
  await shows("#detail", expected.large.id);
  const [row, view] = await Promise.all([`[data-line="${expected.large.line}"]`, "#source"].map((it) => page.locator(it).boundingBox()));
  assert.ok(view.y <= row.y && row.y < view.y + view.height, "the mutant's line is in view");
  await page.locator("#source").evaluate((source) => (source.scrollTop = 0));
  await shows('[data-line="2"] .keyword', "pub");
  await open("#status=Killed");
  await page.click("#later");
  await shows("#count", "101–200 of");
  await page.click("#to-functions");
  await shows("#functions-view button", "Show more");
  assert.ok((await page.locator("*").count()) < 15_000);
});
