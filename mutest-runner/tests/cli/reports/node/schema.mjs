// Usage: node schema.mjs REPORT_FOLDER
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const Ajv = require("ajv");
const schema = require("mutation-testing-report-schema/mutation-testing-report-schema.json");
const validate = new Ajv({ allErrors: true, validateFormats: false }).compile(schema);

const report = JSON.parse(readFileSync(`${process.argv[2]}/report.json`, "utf8"));
validate(report);
assert.equal(validate.errors, null);

// The schema cannot say this, but Stryker's viewer relies on it.
const tests = new Set(Object.values(report.testFiles).flatMap((file) => file.tests.map((test) => test.id)));
const mutants = Object.values(report.files).flatMap((file) => file.mutants);
const named = mutants.flatMap(({ coveredBy, killedBy = [] }) => [...coveredBy, ...killedBy]);
assert.ok(named.length > 0 && named.every((id) => tests.has(id)));

mutants[0].status = "Dead";
assert.equal(validate(report), false, "the validator must be able to refuse");
