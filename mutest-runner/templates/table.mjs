import { bar, element } from "./elements.mjs";
import { sorted } from "./filter.mjs";

/**
 * A table that sorts by any column and draws its rows a batch at a time. A column has a `key`, a `title`,
 * a `value` to sort by, and perhaps a `cell` to show, `ascending` if a first click sorts so, and `wide`
 * if a narrow screen does without it.
 */
export class Table {
  root;
  #columns;
  #batch;
  #headings;
  #rows = [];
  #sort = "";
  #body = element("tbody", {});
  #empty = element("p", {}, "Nothing matches.");
  #more = element("button", { onclick: () => this.#drawBatch().querySelector("a")?.focus() });

  constructor(columns, { batch, onSort = (sort) => this.show(this.#rows, sort) }) {
    this.#columns = columns;
    this.#batch = batch;
    this.#headings = columns.map(({ key, title, ascending, wide }) => {
      const [first, second] = ascending ? [key, `-${key}`] : [`-${key}`, key];
      const button = element("button", { onclick: () => onSort(this.#sort === first ? second : first) }, title);
      return element("th", { scope: "col", className: wide ? "wide" : "" }, button);
    });
    const table = element("table", {}, element("thead", {}, element("tr", {}, this.#headings)), this.#body);
    this.root = element("div", { className: "card table" }, table, this.#empty, this.#more);
  }

  show(rows, sort) {
    this.#rows = sorted(rows, this.#columns, sort);
    this.#sort = sort;
    this.#columns.forEach(({ key }, index) => {
      this.#headings[index].ariaSort = sort === key ? "ascending" : sort === `-${key}` ? "descending" : null;
    });
    this.#empty.hidden = rows.length > 0;
    this.#body.replaceChildren();
    this.#drawBatch();
    return this;
  }

  /** Returns the first new row. */
  #drawBatch() {
    const drawn = this.#body.children.length;
    const cell = (row, { value, cell = (row) => value(row).toLocaleString("en"), wide }, index) =>
      element(index ? "td" : "th", index ? { className: wide ? "wide" : "" } : { scope: "row" }, cell(row));
    const rowOf = (row) => element("tr", {}, this.#columns.map((column, index) => cell(row, column, index)));
    this.#body.append(...this.#rows.slice(drawn, drawn + this.#batch).map(rowOf));
    const left = this.#rows.length - this.#body.children.length;
    Object.assign(this.#more, { hidden: left === 0, textContent: `Show more (${left.toLocaleString("en")} left)` });
    return this.#body.children[drawn];
  }
}

/** The columns of anything that has a `tally`. */
export const TALLY_COLUMNS = [
  {
    key: "score",
    title: "Score",
    ascending: true,
    value: ({ tally }) => (tally.scored ? tally.detected / tally.scored : null),
    cell: ({ tally }) => element("div", { className: `score ${tally.grade}` }, tally.score, bar(tally)),
  },
  { key: "undetected", title: "Undetected", wide: true, value: ({ tally }) => tally.survived + tally.notReached },
  { key: "survived", title: "Survived", value: ({ tally }) => tally.survived },
  { key: "notReached", title: "Not reached", value: ({ tally }) => tally.notReached },
  { key: "detected", title: "Detected", wide: true, value: ({ tally }) => tally.detected },
];

/** A view that is one table with a search box. The search finds the rows that are `named`, and those whose `textOf` holds it. */
export function tableView(root, { title, lead, columns, rows, defaultSort, textOf, named = () => [] }, navigate) {
  const ariaLabel = `Search the ${title.toLowerCase()}`;
  const search = element("input", { type: "search", ariaLabel, placeholder: ariaLabel });
  search.oninput = () => navigate({ search: search.value }, { typing: true });
  const table = new Table(columns, { batch: 200, onSort: (sort) => navigate({ sort }) });
  root.append(element("div", { className: "lead" }, element("h2", {}, title), lead, search), table.root);
  return (state) => {
    search.value = state.search ?? "";
    const text = search.value.trim().toLowerCase();
    const found = new Set(named(rows, search.value));
    table.show(rows.filter((row) => found.has(row) || textOf(row).toLowerCase().includes(text)), state.sort ?? defaultSort);
  };
}
