const THEME_KEY = "mutest-theme";

/** Follows the system until the button is pressed, and remembers that where the browser allows it. */
export function rememberTheme(button) {
  const { style } = document.documentElement;
  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  style.colorScheme = withStorage((storage) => storage.getItem(THEME_KEY)) ?? "";
  button.onclick = () => {
    const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
    withStorage((storage) => storage.setItem(THEME_KEY, style.colorScheme));
  };
}
