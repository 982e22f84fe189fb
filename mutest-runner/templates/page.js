// The address says what is shown: nothing for the overview, `#mutants` or filters such as
// `#status=Survived&file=src/lib.rs` for the list, and `#` with an id for one mutant.

const PAGE_LENGTH = 100;

const report = JSON.parse(byId("data").textContent);
const form = byId("filters");
const fields = [...form.elements];
const source = new SourceView(byId("source"));
const testsIn = (set) => report.testSets[set].map((index) => report.tests[index]);

for (const file of report.files) for (const mutant of file.mutants) mutant.file = file;
const statusOrder = [...statusLabels.keys()];
const mutants = report.files
  .flatMap((file) => file.mutants)
  .sort((left, right) => statusOrder.indexOf(left.status) - statusOrder.indexOf(right.status));

let listed = mutants;
let pageStart = 0;
let selected;

function currentFilter() {
  const { status, diagnosis, operator, file, search } = Object.fromEntries(new FormData(form));
  const text = search.trim().toLowerCase();
  const words = (mutant) => `${placeOf(mutant)} ${mutant.function} ${mutant.description}`.toLowerCase();
  return (mutant) =>
    (!status || (status === "undetected" ? isUndetected(mutant) : mutant.status === status)) &&
    (!diagnosis || mutant.diagnosis?.kind === diagnosis) &&
    (!operator || mutant.operator === operator) &&
    (!file || mutant.file.path === file) &&
    (!text || mutant.id.startsWith(text) || (mutant.words ??= words(mutant)).includes(text));
}

function filterAddress() {
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  return `#${new URLSearchParams(chosen).toString() || "mutants"}`;
}

function showView(exploring) {
  byId("overview").hidden = exploring;
  byId("explorer").hidden = !exploring;
  byId("to-overview").setAttribute("aria-current", !exploring);
  byId("to-mutants").setAttribute("aria-current", exploring);
}

/** Lists what the filters let through, and selects `wanted` or else the first of those. */
function explore(wanted) {
  showView(true);
  const passes = currentFilter();
  listed = mutants.filter(passes);
  const position = Math.max(listed.indexOf(wanted), 0);
  selected = listed[position];
  listFrom(position - (position % PAGE_LENGTH));

  byId("detail").hidden = !selected;
  byId("detail").replaceChildren(...(selected ? detailOf(selected, testsIn) : []));
  byId("detail").scrollTop = 0;
  const file = selected?.file ?? report.files.find(({ path }) => path === form.elements.file.value);
  byId("path").textContent = file?.path ?? "";
  byId("source").hidden = !file;
  if (file) source.show(file, file.mutants.filter(passes));
  if (file) source.select(selected);
}

function listFrom(start) {
  pageStart = start;
  const page = listed.slice(start, start + PAGE_LENGTH);
  const range = listed.length > PAGE_LENGTH ? `${start + 1}–${start + page.length} of ` : "";
  byId("count").textContent = listed.length ? range + count(listed.length, "mutant") : "No mutant matches";
  byId("earlier").disabled = start === 0;
  byId("later").disabled = start + PAGE_LENGTH >= listed.length;

  const list = byId("list");
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...page.map(listItem));
  const current = list.querySelector("[aria-current=true]");
  (current ?? list.firstChild)?.scrollIntoView({ block: "nearest" });
  if (hadFocus) current?.focus({ preventScroll: true });
}

function listItem(mutant) {
  const verdict = [statusLabels.get(mutant.status), mutant.status === "Survived" && mutant.diagnosis?.kind];
  const link = element(
    "a",
    { href: `#${mutant.id}` },
    element("span", { className: `status ${mutant.status}` }, verdict.filter(Boolean).join(" · ")),
    element("span", { className: "place", title: placeOf(mutant) }, placeOf(mutant).split("/").at(-1)),
    element("span", { className: "what" }, prose(mutant.description)),
  );
  link.setAttribute("aria-current", mutant === selected);
  return element("li", {}, link);
}

function followAddress() {
  const address = location.hash.slice(1);
  if (/^[0-9a-f]+$/i.test(address)) {
    const named = mutants.filter((mutant) => mutant.id.startsWith(address.toLowerCase()));
    if (named.length === 1 && currentFilter()(named[0])) return explore(named[0]);
    form.reset();
    // An id that names no mutant, or several, becomes a search, which shows just that.
    if (named.length !== 1) form.elements.search.value = address;
    return explore(named[0]);
  }
  const filters = new URLSearchParams(address);
  for (const field of fields) {
    field.value = filters.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  if (address) explore();
  else showView(false);
}

function step(distance) {
  const next = byId("explorer").hidden ? mutants[0] : listed[listed.indexOf(selected) + distance];
  if (!next) return;
  readdress(`#${next.id}`);
  explore(next);
}

/** Stepping and typing leave one entry in the history, so that Back returns to the overview. */
function readdress(address) {
  history[byId("explorer").hidden ? "pushState" : "replaceState"](null, "", address);
}

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  "/": () => form.elements.search.focus(),
  Escape: () => (location.hash = ""),
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (form.contains(event.target)) {
    if (event.key === "Enter" && event.target.type === "search") byId("list").querySelector("a")?.focus();
    return;
  }
  const arrow = byId("list").contains(event.target) && { ArrowDown: "j", ArrowUp: "k" }[event.key];
  const action = KEYS[arrow || event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

addEventListener("hashchange", followAddress);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  readdress(filterAddress());
  explore(selected);
});
byId("earlier").onclick = () => listFrom(pageStart - PAGE_LENGTH);
byId("later").onclick = () => listFrom(pageStart + PAGE_LENGTH);
byId("source").onclick = ({ target }) => {
  if (target.dataset.mutant && getSelection().isCollapsed) location.hash = target.dataset.mutant;
};
byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};

for (const link of document.querySelectorAll("a[data-file]")) {
  link.href = `#${new URLSearchParams({ file: link.dataset.file })}`;
}
for (const sentence of document.querySelectorAll(".prose")) sentence.replaceChildren(...prose(sentence.textContent));
followAddress();
