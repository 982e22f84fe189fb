export const TOKEN_CLASSES = ["", "comment", "string", "number", "keyword", "type", "call"];

const KEYWORDS = new Set(
  `as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod
   move mut pub ref return self Self static struct super trait true type unsafe use where while`.split(/\s+/),
);

const TOKEN = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*)/,
    /(?<raw>[bc]?r(?<hashes>#*)")/,
    /(?<string>[bc]?"[^"\\]*(?:\\[^][^"\\]*)*"|b?'(?:[^'\\]|\\.[^']*)')/,
    /(?<number>\d\w*(?:\.\d\w*)?)/,
    /(?<name>(?:'|r#)?[\p{L}_][\p{L}\p{N}_]*)/,
  ].map((part) => part.source).join("|"),
  "gu",
);

/** For each UTF-16 unit of Rust source, an index into TOKEN_CLASSES. */
export function highlight(source) {
  const classes = new Uint8Array(source.length);
  TOKEN.lastIndex = 0;
  for (let match; (match = TOKEN.exec(source)); ) {
    const { comment, raw, hashes, string, number, name } = match.groups;
    if (comment === "/*") TOKEN.lastIndex = endOfComment(source, TOKEN.lastIndex);
    if (raw) {
      const close = source.indexOf('"' + hashes, TOKEN.lastIndex);
      TOKEN.lastIndex = close < 0 ? source.length : close + 1 + hashes.length;
    }
    const end = TOKEN.lastIndex;
    const kind = comment ? "comment" : raw || string ? "string" : number ? "number" : nameClass(name, source, end);
    classes.fill(TOKEN_CLASSES.indexOf(kind), match.index, end);
  }
  return classes;
}

function nameClass(name, source, end) {
  if (KEYWORDS.has(name) || name.startsWith("'")) return "keyword";
  if (/^(\p{Lu}|([iu](8|16|32|64|128|size)|f32|f64|bool|char|str)$)/u.test(name)) return "type";
  return /^(\(|![([{])/.test(source.slice(end, end + 2)) ? "call" : "";
}

/** Block comments nest. */
function endOfComment(source, inside) {
  const delimiter = /\/\*|\*\//g;
  delimiter.lastIndex = inside;
  for (let depth = 1, match; (match = delimiter.exec(source)); ) {
    depth += match[0] === "/*" ? 1 : -1;
    if (depth === 0) return delimiter.lastIndex;
  }
  return source.length;
}
