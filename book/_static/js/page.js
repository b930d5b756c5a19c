// The theme switch, and keyboard access to blocks that scroll sideways.
{
  const root = document.documentElement;
  const stored = () => {
    try {
      return localStorage;
    } catch {
      return {}; // the reader has blocked storage
    }
  };
  if (stored().theme) root.dataset.theme = stored().theme;

  addEventListener("DOMContentLoaded", () => {
    const button = document.querySelector("button.theme");
    const isDark = () => getComputedStyle(root).colorScheme === "dark";
    button.hidden = false;
    button.ariaPressed = isDark();
    button.addEventListener("click", () => {
      stored().theme = root.dataset.theme = isDark() ? "light" : "dark";
      button.ariaPressed = isDark();
    });

    const watcher = new ResizeObserver((entries) => {
      for (const { target } of entries) {
        if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
        else target.removeAttribute("tabindex");
      }
    });
    document.querySelectorAll("pre, .scrolls").forEach((block) => watcher.observe(block));
  });
}
