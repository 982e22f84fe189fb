// How people write the names of functions and files. Nothing here touches the page.

const SIGNATURE = /^(?:(?:pub(?:\([^)]*\))?|const|async|unsafe|extern(?: "[^"]*")?) )*fn (?<name>[^\s(<]+)/;
const TRAIT_METHOD = /^(?<module>[^<]*)<(?<type>.+) as (?<trait>.+)>::(?<method>[^>]+)$/;

/** The path without its generic arguments, such as `Version::parse` for `Version<'a>::parse`. */
function withoutGenerics(path) {
  const shorter = path.replace(/(?:::)?<(?:->|[^<>])*>/g, "");
  return shorter === path ? path : withoutGenerics(shorter);
}

/** The paths by which a caller could name a function: through its type or its trait, and its file's modules. */
function pathsOf(name, filePath) {
  const { module, type, trait, method } = name.match(TRAIT_METHOD)?.groups ?? {};
  const owners = [type?.replace(/^&('\S+ )?(mut )?/, ""), trait];
  const names = method ? owners.map((owner) => `${module}${owner}::${method}`) : [name];
  const folders = filePath.replace(/(\/(mod|lib|main))?\.rs$/, "").split("/");
  const roots = [folders.filter((folder) => folder !== "src"), ["crate", ...folders.slice(folders.lastIndexOf("src") + 1)]];
  return roots.flatMap((modules) => names.map((it) => ["", ...modules, withoutGenerics(it).replace(/#\d+$/, "")].join("::")));
}

/** The functions that the text names, as in `digits`, `fn digits`, `Version::compare_to()` or `Version::comp`. */
export function functionsNamed(functions, text) {
  const typed = text.trim().replace(/\s+/g, " ");
  const path = withoutGenerics(typed.match(SIGNATURE)?.groups.name ?? typed).replace(/^(crate|self)::/, "");
  const having = (fits) => functions.filter((it) => it.name === typed || (it.paths ??= pathsOf(it.name, it.file.path)).some(fits));
  if (!path.includes("::")) return having((full) => full.endsWith(`::${path}`));
  // The report does not know the crates' names, so any first part may be one.
  const spellings = [path, path.replace(/^[a-z_]\w*::(?=.)/, "crate::")].map((it) => `::${it.replace(/\(\)$/, "")}`);
  const whole = having((full) => spellings.some((it) => full.endsWith(it)));
  return whole.length ? whole : having((full) => spellings.some((it) => full.includes(it)));
}

/** For each path, its shortest end that no other has. A `mod.rs` always keeps its folder. */
export function shortNames(paths) {
  const endsOf = (path) => path.split("/").map((_, index, parts) => parts.slice(-index - 1).join("/"));
  const uses = new Map();
  for (const end of paths.flatMap(endsOf)) uses.set(end, (uses.get(end) ?? 0) + 1);
  return paths.map((path) => endsOf(path).find((end) => uses.get(end) === 1 && end !== "mod.rs") ?? path);
}
