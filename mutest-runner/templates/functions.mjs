import { addressOf } from "./address.mjs";
import { element, placeLabel } from "./elements.mjs";
import { functionsNamed } from "./names.mjs";
import { TALLY_COLUMNS, tableView } from "./table.mjs";

export const FUNCTION_COLUMNS = [
  {
    key: "name",
    title: "Function",
    ascending: true,
    value: ({ name }) => name.toLowerCase(),
    cell: ({ name, file, line, unchecked }) => [
      element("a", { href: addressOf({ file: file.path, function: name }) }, element("code", {}, name)),
      placeLabel(`${file.path}:${line}`),
      unchecked && element("span", { className: "finding" }, "Tests pass with its whole body replaced"),
    ],
  },
  ...TALLY_COLUMNS,
];

export function functionsView(root, report, navigate) {
  const lead = element("p", {}, "Each name leads to the function's code and mutants. Each heading sorts.");
  const textOf = ({ name, file }) => `${name} ${file.path}`;
  const view = { title: "Functions", lead, columns: FUNCTION_COLUMNS, rows: report.functions, textOf, named: functionsNamed };
  return tableView(root, { ...view, defaultSort: "-undetected" }, navigate);
}
