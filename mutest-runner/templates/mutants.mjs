import { addressOf } from "./address.mjs";
import { detailOf } from "./detail.mjs";
import { byId, keepingFocus } from "./elements.mjs";
import { filtered } from "./filter.mjs";
import { showList } from "./list.mjs";
import { filterForm } from "./menus.mjs";
import { SourceView } from "./source.mjs";

/** The list of mutants, the source and the selected mutant. */
export function mutantsView(root, report, navigate) {
  let [state, filters, listed, position] = [{}, undefined, [], -1];
  const linkTo = ({ id }) => addressOf({ ...state, id });
  const source = new SourceView(byId("source"), linkTo);
  const showFilters = filterForm(report, navigate);
  let shownFile;

  const step = (distance) => {
    const next = listed[position + distance];
    if (next) navigate({ id: next.id }, { replace: true });
  };
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
  byId("source").onclick = ({ target }) => {
    if (target.dataset.mutant && getSelection().isCollapsed) navigate({ id: target.dataset.mutant });
  };
  toggles(byId("toggle-filters"), byId("filters"));
  const openList = toggles(byId("toggle-list"), root.querySelector("aside"));
  byId("list").onclick = ({ target }) => target.closest("a") && openList(false);

  return (wanted) => {
    state = wanted;
    const wantedFilters = addressOf({ ...state, id: "" });
    if (filters !== wantedFilters) {
      const found = filtered(report, state);
      [filters, listed, shownFile] = [wantedFilters, found.listed, undefined];
      showFilters(state, found.counts);
    }
    position = Math.max(listed.findIndex(({ id }) => id === state.id), 0);
    const selected = listed[position];
    showList(listed, position, linkTo);
    byId("position").textContent = selected ? `${position + 1} of ${listed.length}` : "No match";
    // A disabled button would lose the focus.
    byId("previous").ariaDisabled = !listed[position - 1];
    byId("next").ariaDisabled = !listed[position + 1];

    const detail = byId("detail");
    detail.hidden = !selected;
    keepingFocus(detail, () => detail.replaceChildren(...(selected ? detailOf(selected, report.rerunArguments) : [])));
    detail.scrollTop = 0;

    const file = selected?.file ?? report.files.find(({ path }) => path === state.file);
    byId("path").textContent = file?.path ?? "No mutant matches these filters";
    byId("source").hidden = !file;
    if (file && file !== shownFile) source.show(file, listed.filter((mutant) => mutant.file === file));
    if (file) source.select(selected);
    shownFile = file;
  };
}

/** On a small screen, a button opens and closes a part. Returns what does the same. */
function toggles(button, part) {
  const open = (isOpen) => {
    const hadFocus = part.contains(document.activeElement);
    button.ariaExpanded = part.classList.toggle("open", isOpen);
    if (hadFocus && !part.checkVisibility()) button.focus();
    part.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  };
  button.onclick = () => open(!part.classList.contains("open"));
  return open;
}
