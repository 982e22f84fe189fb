// The page builds elements only through `element`, so text from the report never becomes markup.

const COPIED_MILLISECONDS = 1500;

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(2).filter(Boolean));
  return made;
}

/** A sentence from its parts, of which every second is code. */
export function prose(parts) {
  return parts.map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

/** A place may wrap anywhere but in its line number. */
export function placeLabel(text) {
  const parts = text.split(/(:\d+)/).map((part, index) => (index % 2 ? element("span", { className: "unbroken" }, part) : part));
  return element("span", { className: "place" }, parts);
}

export const section = (title, properties, ...children) => element("section", properties, element("h2", {}, title), ...children);

export function copyButton(source, what) {
  const id = `copy-${what.replaceAll(" ", "-")}`;
  const button = element("button", { id, className: "copy", ariaLabel: `Copy the ${what}` }, "Copy");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      // A page that is served without TLS has no clipboard.
      getSelection().selectAllChildren(source);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), COPIED_MILLISECONDS);
  };
  return button;
}

export function command(line, what) {
  const code = element("code", {}, line);
  return element("div", { className: "command" }, code, copyButton(code, what));
}

/** Redraws a part of the page. If it held the focus, the control with the same id gets it, or else `fallback()`. */
export function keepingFocus(part, redraw, fallback = () => part) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  redraw();
  if (focused && !focused.isConnected) (byId(focused.id) ?? fallback())?.focus({ preventScroll: true });
}

export function bar({ detected, survived, notReached }) {
  const parts = Object.entries({ Killed: detected, Survived: survived, NoCoverage: notReached });
  const part = ([className, size]) => element("i", { className, style: `flex-grow: ${size}` });
  return element("div", { className: "bar", ariaHidden: true }, parts.map(part));
}
