// Usage: node page.mjs REPORT_FOLDER EXPECTED_JSON CHROMIUM
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(import.meta.url)("playwright-core");
const [folder, expectedJson, executablePath] = process.argv.slice(2);
const expected = JSON.parse(expectedJson);
const address = pathToFileURL(`${folder}/report.html`).href;

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({ offline: true, colorScheme: "light" });
const faults = [];
page.on("pageerror", (error) => faults.push(error.stack));
page.on("request", (request) => request.url().startsWith(address) || faults.push(`fetched ${request.url()}`));

const texts = (selector) => page.locator(selector).allTextContents();
const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

const checks = {
  async checkout({ id, score, survived }) {
    await page.goto(address);
    assert.deepEqual(await texts("h1"), [score]);
    assert.equal((await texts(".files tbody th"))[0], "src/orders.rs");
    await shows("#findings", "refund_halves_after_a_month");

    await page.selectOption("[name=status]", "Survived");
    await shows("#count", `${survived} mutants`);
    await page.selectOption("[name=diagnosis]", "boundary");
    await page.selectOption("[name=operator]", "comparison");
    assert.deepEqual(new Set(await texts("#list .status")), new Set(["Survived · boundary"]));
    await page.selectOption("[name=operator]", "body");
    await shows("#count", "No mutant matches");

    await page.goBack();
    await page.click(".files >> text=src/orders.rs");
    await page.click(`#source a[href="#${id}"]`);
    await shows("#detail", id);
    assert.deepEqual(await texts("#detail del"), ["if years >= 3 { subtotal / 10 } else { 0 }"]);
    assert.deepEqual(await texts("#detail ins"), ["if years > 3 { subtotal / 10 } else { 0 }"]);
    await shows("#detail .diagnosis", "years = 3");
    await shows("#detail li", "loyal_customer_saves_a_tenth");
    await shows("#source .keyword", "pub");

    await page.keyboard.press("j");
    assert.doesNotMatch(await page.textContent("#detail"), new RegExp(id));
    await page.keyboard.press("k");
    assert.equal(page.url(), `${address}#${id}`);
    await page.keyboard.press("/");
    await page.keyboard.type("shorter");
    await shows("#count", "No mutant matches");

    // A link shows its mutant even where the filters would hide it.
    await page.goto(`${address}#${id.slice(0, 8)}`);
    await shows("#detail", id);

    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
    await page.click("#theme");
    assert.equal(await background(), light);
  },

  async markup({ id }) {
    await page.goto(`${address}#${id}`);
    assert.deepEqual(await texts("#detail ins"), ['name != "🦀 </script><img src=x>" && times > 100 % 7']);
    assert.deepEqual(await texts("#detail mark"), [">=", ">"]);
    assert.deepEqual(await texts('[data-line="3"] .string').then((runs) => runs.join("")), '"🦀 </script><img src=x>"');
    await shows("#source .comment", "<img src=x onerror=");
    for (const _ of await texts("#list li")) {
      assert.equal(await page.locator("img").count(), 0);
      await page.keyboard.press("j");
    }
    assert.match(await page.title(), /^mutest: score/);
  },

  async large({ id, line }) {
    await page.goto(`${address}#${id}`);
    await shows("#count", "of 20,000 mutants");
    await shows("#detail", id);
    const [row, view] = await Promise.all([`[data-line="${line}"]`, "#source"].map((it) => page.locator(it).boundingBox()));
    assert.ok(view.y <= row.y && row.y < view.y + view.height, "the mutant's line is in view");
    await page.locator("#source").evaluate((source) => (source.scrollTop = 0));
    await shows('[data-line="2"] .keyword', "pub");
    await page.selectOption("[name=status]", "Killed");
    await page.click("#later");
    await shows("#count", "101–200 of");
    assert.ok((await page.locator("*").count()) < 10_000);
  },
};

try {
  await checks[expected.page](expected);
} finally {
  await browser.close();
  assert.deepEqual(faults, []);
}
