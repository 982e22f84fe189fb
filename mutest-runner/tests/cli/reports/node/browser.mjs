// What the browser tests share. Usage of each: node SCRIPT FOLDER EXPECTED_JSON CHROMIUM
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(import.meta.url)("playwright-core");
const [folder, expectedJson, executablePath] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const permissions = ["clipboard-read", "clipboard-write"];
const context = await browser.newContext({ offline: true, colorScheme: "light", permissions });
after(() => browser.close());

export { folder };
export const expected = JSON.parse(expectedJson);

/** A test on the page in the folder `report`. It fails on any error in the page, and on any fetch. */
export function check(report, name, body) {
  test(`${report}: ${name}`, async () => {
    const address = pathToFileURL(`${folder}/${report}/report.html`).href;
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("request", (request) => request.url().startsWith(address) || faults.push(`fetched ${request.url()}`));
    try {
      await body({
        page,
        open: (fragment = "") => page.goto(address + fragment),
        texts: (selector) => page.locator(selector).allTextContents(),
        shows: (selector, hasText) => page.locator(`${selector}:visible`, { hasText }).first().waitFor(),
      });
    } finally {
      await page.close();
      assert.deepEqual(faults, []);
    }
  });
}
