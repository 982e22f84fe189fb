import { gist } from "./change.mjs";
import { element } from "./elements.mjs";
import { TOKEN_CLASSES, highlight } from "./highlight.mjs";
import { isUndetected, lineStarts, offsetIn, plainText } from "./model.mjs";

const CHUNK_LINES = 50;

/** One file with its mutants in place. A chunk of lines is plain text until it comes into view. */
export class SourceView {
  #root;
  #file;
  #mutantsByLine;
  #notMutatedByLine;
  #selected;
  #chunks = [];
  #drawn = new Set();
  #observer;
  #linkTo;

  constructor(root, linkTo) {
    this.#root = root;
    this.#linkTo = linkTo;
    const drawVisible = (entries) => {
      for (const { isIntersecting, target } of entries) {
        const index = this.#chunks.indexOf(target);
        if (isIntersecting && !this.#drawn.has(index)) this.#draw(index);
      }
    };
    this.#observer = new IntersectionObserver(drawVisible, { root, rootMargin: "600px 0px" });
  }

  show(file, mutants) {
    const lineOf = (item) => item.location.start.line;
    const sameFile = file === this.#file;
    this.#file = file;
    this.#mutantsByLine = Map.groupBy(mutants, lineOf);
    if (sameFile) return this.#redraw();

    file.classes ??= highlight(file.source);
    this.#notMutatedByLine = Map.groupBy(file.notMutated, lineOf);
    this.#observer.disconnect();
    this.#drawn.clear();
    this.#chunks = [];
    const starts = lineStarts(file);
    for (let first = 0; first < starts.length - 1; first += CHUNK_LINES) {
      const end = Math.min(first + CHUNK_LINES, starts.length - 1);
      const chunk = element("div", { className: "undrawn" }, file.source.slice(starts[first], starts[end]));
      chunk.style.setProperty("--lines", end - first);
      this.#chunks.push(chunk);
      this.#observer.observe(chunk);
    }
    this.#root.replaceChildren(...this.#chunks);
    this.#root.scrollTop = 0;
  }

  select(mutant) {
    this.#selected = mutant;
    this.#redraw();
    if (!mutant) return;
    const line = mutant.location.start.line - 1;
    const index = Math.floor(line / CHUNK_LINES);
    for (const near of [index - 1, index, index + 1]) if (!this.#drawn.has(near)) this.#draw(near);
    const row = this.#chunks[index].children[line % CHUNK_LINES];
    const [box, view] = [row.getBoundingClientRect(), this.#root.getBoundingClientRect()];
    const margin = Math.max(view.height - box.height, 0) / 2;
    if (box.top < view.top || box.bottom > view.bottom) this.#root.scrollTop += box.top - view.top - margin;
  }

  /** Chunks out of view wait until they are next seen, so the cost does not grow as one scrolls. */
  #redraw() {
    const hadFocus = this.#root.contains(document.activeElement);
    const view = this.#root.getBoundingClientRect();
    const inView = [...this.#drawn].filter((index) => {
      const box = this.#chunks[index].getBoundingClientRect();
      return box.bottom > view.top - 600 && box.top < view.bottom + 600;
    });
    this.#drawn.clear();
    for (const index of inView) this.#draw(index);
    if (hadFocus) this.#root.focus({ preventScroll: true });
  }

  #draw(index) {
    const chunk = this.#chunks[index];
    if (!chunk) return;
    const last = Math.min((index + 1) * CHUNK_LINES, lineStarts(this.#file).length - 1);
    const rows = [];
    for (let line = index * CHUNK_LINES + 1; line <= last; line++) rows.push(this.#row(line));
    chunk.className = "";
    chunk.replaceChildren(...rows);
    this.#drawn.add(index);
  }

  #row(line) {
    const mutants = this.#mutantsByLine.get(line) ?? [];
    const notes = (this.#notMutatedByLine.get(line) ?? []).map(({ reason }) =>
      element("span", { className: "chip note" }, `not mutated: ${reason}`),
    );
    const chips = element("span", { className: "chips" }, mutants.map((mutant) => this.#chip(mutant)), notes);
    const worst = ["Survived", "NoCoverage"].find((status) => mutants.some((mutant) => mutant.status === status));
    const code = element("code", {}, this.#tokens(line, mutants), chips);
    const row = element("div", { className: `line ${worst ?? ""}` }, code);
    row.dataset.line = line;
    return row;
  }

  #chip(mutant) {
    const label = `${mutant.label}: ${plainText(mutant.description)}`;
    const chip = element("a", { className: `chip ${mutant.status}`, href: this.#linkTo(mutant), title: label });
    // The keyboard steps through the mutants, so Tab need not stop at each.
    Object.assign(chip, { tabIndex: -1, ariaLabel: label, ariaCurrent: mutant === this.#selected });
    if (isUndetected(mutant)) chip.append(gist(mutant));
    return chip;
  }

  /** The line's text in runs that have one colour and belong to one mutant. */
  #tokens(line, mutants) {
    const file = this.#file;
    const start = lineStarts(file)[line - 1];
    const text = file.source.slice(start, lineStarts(file)[line]).replace(/\r?\n$/, "");
    const extent = ({ location }) =>
      [location.start, location.end].map((position) => Math.max(offsetIn(file, position) - start, 0));

    // Where mutants overlap, a click goes to an undetected one, and then to the narrowest.
    const claim = (mutant) => (isUndetected(mutant) ? text.length : 0) - extent(mutant)[1] + extent(mutant)[0];
    const inLine = mutants.filter(({ location }) => location.end.line === line);
    const owners = new Array(text.length);
    for (const mutant of inLine.reverse().sort((left, right) => claim(left) - claim(right))) {
      owners.fill(mutant, ...extent(mutant));
    }
    const [from, to] = this.#selected?.file === file ? extent(this.#selected) : [0, 0];
    const looks = (at) => [file.classes[start + at], owners[at], from <= at && at < to];

    const runs = [];
    for (let at = 0, end = 1; at < text.length; at = end++) {
      const look = looks(at);
      while (end < text.length && looks(end).every((part, index) => part === look[index])) end++;
      const [token, owner, selected] = look;
      const className = [TOKEN_CLASSES[token], owner?.status, selected && "selected"].filter(Boolean).join(" ");
      const run = className ? element("span", { className }, text.slice(at, end)) : text.slice(at, end);
      if (owner) run.dataset.mutant = owner.id;
      runs.push(run);
    }
    return runs;
  }
}
