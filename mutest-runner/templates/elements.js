// The page's scripts are joined into one module, in the order that html.rs gives.
// They build elements only through `element`, so text from the report never becomes markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

/** A sentence with `code in ticks`. */
function prose(text) {
  const parts = text.split("`");
  if (parts.length % 2 === 0) return [text];
  return parts.map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const isUndetected = (mutant) => mutant.status === "Survived" || mutant.status === "NoCoverage";
const placeOf = ({ file, location }) => `${file.path}:${location.start.line}:${location.start.column}`;

const statusOptions = document.querySelectorAll("option[data-label]");
const statusLabels = new Map([...statusOptions].map((option) => [option.value, option.dataset.label]));

/** Columns count UTF-16 units, as JavaScript's strings do. */
function offsetIn(file, { line, column }) {
  return lineStarts(file)[line - 1] + column - 1;
}

/** Ends with the start of one line more than the file has. */
function lineStarts(file) {
  if (!file.starts) {
    const text = file.source.endsWith("\n") ? file.source : file.source + "\n";
    file.starts = [0];
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) file.starts.push(at + 1);
  }
  return file.starts;
}

