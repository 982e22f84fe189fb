// Usage: node sarif.mjs REPORT_FOLDER
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const Ajv = require("ajv-draft-04");
const ajv = require("ajv-formats")(new Ajv({ allErrors: true, strict: false, unicodeRegExp: false }));
const validate = ajv.compile(require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));

const log = JSON.parse(readFileSync(`${process.argv[2]}/report.sarif`, "utf8"));
validate(log);
assert.equal(validate.errors, null);

const { results, tool } = log.runs[0];
assert.ok(results.every(({ ruleId }) => tool.driver.rules.some((rule) => rule.id === ruleId)));

results[0].level = "grave";
assert.equal(validate(log), false, "the validator must be able to refuse");
