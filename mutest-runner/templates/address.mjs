// The address holds all that is shown, so that a reload, Back and a copied link give the same page.

export const VIEWS = ["overview", "functions", "tests", "mutants"];
export const FILTERS = ["status", "diagnosis", "operator", "file", "function", "reachedBy", "killedBy", "suggestedTest", "search"];
const FIELDS = [...FILTERS, "sort", "id"];

/** Reads ``, `#functions`, `#cf40e1`, `#status=Survived&id=cf40e1` or `#view=tests&sort=-kills`. */
export function stateOf(address) {
  const text = address.replace(/^#/, "");
  if (!text) return { view: "overview" };
  if (!text.includes("=")) return VIEWS.includes(text) ? { view: text } : { view: "mutants", id: text };
  const given = new URLSearchParams(text);
  const fields = FIELDS.map((name) => [name, given.get(name)]).filter(([, value]) => value);
  return { view: VIEWS.includes(given.get("view")) ? given.get("view") : "mutants", ...Object.fromEntries(fields) };
}

export function addressOf({ view = "mutants", ...state }) {
  const fields = FIELDS.filter((name) => state[name]).map((name) => [name, state[name]]);
  if (!fields.length) return view === "overview" ? "#" : `#${view}`;
  if (view !== "mutants") return `#${new URLSearchParams([["view", view], ...fields])}`;
  return fields.length === 1 && state.id ? `#${state.id}` : `#${new URLSearchParams(fields)}`;
}
