import { lineStarts, offsetIn } from "./model.mjs";

const GIST_CHARACTERS = 16;
const WORD = /[\p{L}\p{N}_]+|[<>=!&|+\-*/%^]+|[^]/gu;
const DEPTH = new Map([..."([{)]}"].map((bracket, index) => [bracket, index < 3 ? 1 : -1]));

/** The lines that a mutant touches, split into what it keeps and what it changes. */
export function changeOf({ file, location, replacement }) {
  const [start, end] = [location.start, location.end].map((position) => offsetIn(file, position));
  const [old, edited] = [file.source.slice(start, end), replacement].map((text) => text.match(WORD) ?? []);
  const shorter = Math.min(old.length, edited.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === edited[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === edited.at(-1 - tail)) tail++;
  // A bracket that the change opens is closed in it too.
  const opened = edited.slice(head, edited.length - tail).reduce((depth, word) => depth + (DEPTH.get(word) ?? 0), 0);
  for (let open = opened; open > 0 && tail > 0; ) open += DEPTH.get(edited.at(-tail--)) ?? 0;
  const starts = lineStarts(file);
  return {
    before: file.source.slice(starts[location.start.line - 1], start) + old.slice(0, head).join(""),
    removed: old.slice(head, old.length - tail).join(""),
    added: edited.slice(head, edited.length - tail).join(""),
    after: old.slice(old.length - tail).join("") + file.source.slice(end, starts[location.end.line]),
  };
}

/** The few characters that tell a mutant from its neighbours. */
export function gist(mutant) {
  const { removed, added } = changeOf(mutant);
  const text = added.trim() ? added : `no ${removed}`;
  const characters = [...text.trim().slice(0, 200).replace(/\s+/g, " ")];
  return characters.slice(0, GIST_CHARACTERS).join("") + (characters.length > GIST_CHARACTERS ? "…" : "");
}
