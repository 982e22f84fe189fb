import { byId, element, keepingFocus, prose } from "./elements.mjs";
import { count, placeOf } from "./model.mjs";

const PAGE_LENGTH = 100;

/** Shows the hundred mutants around the selected one. Tab stops once in them, and the arrows do the rest. */
export function showList(listed, position, linkTo, start = Math.max(position, 0) - (Math.max(position, 0) % PAGE_LENGTH)) {
  const page = listed.slice(start, start + PAGE_LENGTH);
  const range = listed.length > PAGE_LENGTH ? `${start + 1}–${start + page.length} of ` : "";
  byId("count").textContent = listed.length ? range + count(listed.length, "mutant") : "No mutant matches";

  const turn = (id, text, to) => {
    const onclick = () => showList(listed, position, linkTo, to);
    return to >= 0 && to < listed.length ? [element("li", {}, element("button", { id, onclick }, text))] : [];
  };
  const links = page.map((mutant) => listLink(mutant, mutant === listed[position], linkTo(mutant)));
  const current = links[position - start] ?? links[0];
  if (current) current.tabIndex = 0;
  const items = links.map((link) => element("li", {}, link));
  const [earlier, later] = [turn("earlier", "Show earlier ones", start - PAGE_LENGTH), turn("later", "Show later ones", start + PAGE_LENGTH)];
  keepingFocus(byId("list"), () => byId("list").replaceChildren(...earlier, ...items, ...later), () => current);
  current?.scrollIntoView({ block: "nearest" });
}

function listLink(mutant, isSelected, href) {
  const verdict = [mutant.label, mutant.status === "Survived" && mutant.diagnosis?.kind];
  const suggested = mutant.suggestedTest && element("span", { title: "A test is suggested" }, "✎ ");
  return element(
    "a",
    { href, tabIndex: -1, ariaCurrent: isSelected },
    element("span", { className: `status ${mutant.status}` }, verdict.filter(Boolean).join(" · ")),
    element("span", { className: "place", title: placeOf(mutant) }, placeOf(mutant, mutant.file.shortName)),
    element("span", { className: "what" }, suggested, prose(mutant.description)),
  );
}
