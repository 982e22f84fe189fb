// Follows the address and the keyboard. html/mod.rs joins the modules into one script, so no two share a name.

import { VIEWS, addressOf, stateOf } from "./address.mjs";
import { byId } from "./elements.mjs";
import { filtered } from "./filter.mjs";
import { functionsView } from "./functions.mjs";
import { count, linked } from "./model.mjs";
import { mutantsView } from "./mutants.mjs";
import { overviewView } from "./overview.mjs";
import { testsView } from "./tests.mjs";
import { rememberTheme } from "./theme.mjs";

rememberTheme(byId("theme"));
const report = linked(JSON.parse(byId("data").textContent));
byId("data").remove();
// A report of `compare` has only an overview.
const hasOneView = !report.files.length && !report.tests.length;
document.querySelector("nav").hidden = hasOneView;

const BUILDERS = { overview: overviewView, functions: functionsView, tests: testsView, mutants: mutantsView };
/** For each view that has been opened, what shows a state in it. */
const views = {};
/** For each view, the state in which it was last shown. */
const lastStates = {};
let current = {};
let wasTyping = false;

/** An id that is also an address would make the browser move the focus there. */
const viewElement = (view) => byId(`${view}-view`);

/** Each change is an entry in the history, but a word typed or a walk through the list is only one. */
function navigate(change, { typing = false, replace = typing && wasTyping, keepId = false } = {}) {
  const state = { ...current, ...change };
  if (keepId && !isListed(state)) state.id = "";
  history[replace ? "replaceState" : "pushState"](null, "", addressOf(state));
  show(state);
  wasTyping = typing;
}

function isListed(state) {
  return Boolean(state.id) && filtered(report, state).listed.some(({ id }) => id === state.id);
}

function followAddress() {
  wasTyping = false;
  const state = stateOf(location.hash);
  if (!state.id) return show(state);
  const named = report.mutants.filter(({ id }) => id.startsWith(state.id.toLowerCase()));
  if (named.length === 1) {
    const { id } = named[0];
    // A link shows its mutant even where its filters would hide it.
    return show(isListed({ ...state, id }) ? { ...state, id } : { view: "mutants", id });
  }
  const problem = named.length
    ? `The ids of ${count(named.length, "mutant")} start with ${state.id}. Give more of the id.`
    : `This report has no mutant ${state.id}. The link may be from another run, or the code has changed since.`;
  show({ view: "overview" }, problem);
}

function show(state, notice = "") {
  const leaving = current.view && current.view !== state.view && viewElement(current.view);
  const losesFocus = leaving && leaving.contains(document.activeElement);
  current = state;
  lastStates[state.view] = state;
  byId("notice").textContent = notice;
  for (const view of VIEWS) {
    viewElement(view).hidden = view !== state.view;
    byId(`to-${view}`).ariaCurrent = view === state.view;
    // The link to another view returns to where one was. That to this view starts it afresh.
    byId(`to-${view}`).href = addressOf((view !== state.view && lastStates[view]) || { view });
  }
  views[state.view] ??= BUILDERS[state.view](viewElement(state.view), report, navigate);
  views[state.view](state);
  if (losesFocus) viewElement(state.view).focus();
}

function stepWith(button) {
  byId(current.view === "mutants" ? button : "to-mutants").click();
}

function focusSearch() {
  if (current.view === "overview") navigate(lastStates.mutants ?? { view: "mutants" });
  const search = viewElement(current.view).querySelector("[type=search]");
  if (!search.checkVisibility()) byId("toggle-filters").click();
  search.focus();
}

const KEYS = { j: () => stepWith("next"), k: () => stepWith("previous"), "/": focusSearch, Escape: () => (location.hash = "") };

addEventListener("keydown", (event) => {
  if (hasOneView || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && event.target.matches("input, select")) {
    // The browser would empty the search.
    event.preventDefault();
    return viewElement(current.view).focus();
  }
  // A letter is text in the search. A menu keeps the focus after a choice, so there it still steps.
  if (event.target.matches("input")) {
    if (event.key !== "Enter" || event.target.name !== "search") return;
    event.preventDefault();
    return byId("list").querySelector("[aria-current=true]")?.focus();
  }
  const arrow = byId("list").contains(event.target) && { ArrowDown: "j", ArrowUp: "k" }[event.key];
  const action = KEYS[arrow || event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

addEventListener("hashchange", followAddress);
followAddress();
