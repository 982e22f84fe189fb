import { FILTERS } from "./address.mjs";
import { byId, element, keepingFocus } from "./elements.mjs";
import { MENUS } from "./filter.mjs";

/** The form of filters. Returns what shows a state in it, with the counts that `filtered` gave. */
export function filterForm(report, navigate) {
  const form = byId("filters");
  const { search } = form.elements;
  const suggested = report.suggestedTests.length ? [["suggested", "With a suggested test"]] : [];
  let shownFile;
  const choices = {
    status: [["undetected", "Undetected"], ...suggested, ...report.statuses.map(({ name, label }) => [name, label])],
    diagnosis: report.diagnoses.map(({ name }) => [name, name]),
    operator: [...new Set(report.mutants.map(({ operator }) => operator))].sort().map((name) => [name, name]),
    file: report.files.map(({ path }) => [path, path]),
  };
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    // A function belongs to the file that it was chosen in.
    const dropped = target.name === "file" && target.value !== shownFile ? { function: "" } : {};
    navigate({ ...dropped, [target.name]: target.value }, { typing: target === search, keepId: true });
  };

  const testName = (id) => report.tests.find((test) => test.id === id)?.name ?? id;
  const withoutMenu = {
    function: (name) => `In ${name}`,
    reachedBy: (id) => `Reached by ${testName(id)}`,
    killedBy: (id) => `Killed by ${testName(id)}`,
    suggestedTest: (index) => `For the test ${report.suggestedTests[index]?.name ?? index}`,
  };
  const remover = (name, text) => {
    const onclick = () => navigate({ [name]: "" }, { keepId: true });
    return element("button", { type: "button", onclick, title: `Remove the filter: ${text}` }, `× ${text}`);
  };

  return (state, counts) => {
    shownFile = state.file;
    for (const name of Object.keys(MENUS)) {
      const menu = form.elements[name];
      // An address may name what this report lacks, and the menu must still show why the list is empty.
      const labels = new Map(choices[name]);
      if (state[name] && !labels.has(state[name])) labels.set(state[name], state[name]);
      const option = ([value, label]) => new Option(`${label} (${(counts[name].get(value) ?? 0).toLocaleString("en")})`, value);
      menu.replaceChildren(menu.options[0], ...[...labels].map(option));
      menu.value = state[name] ?? "";
    }
    search.value = state.search ?? "";
    const removers = Object.entries(withoutMenu).map(([name, textOf]) => state[name] && remover(name, textOf(state[name])));
    keepingFocus(form, () => byId("narrowed").replaceChildren(...removers.filter(Boolean)), () => search);
    const active = FILTERS.filter((name) => state[name]).length;
    byId("toggle-filters").textContent = active ? `Filters (${active})` : "Filters";
  };
}
