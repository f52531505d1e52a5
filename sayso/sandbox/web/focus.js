// Keeps the keyboard's place while the page is redrawn, and makes a toolbar one tab stop.

const FOCUSABLE = "a, button, select, input, textarea";
const nameOf = (node) => node.getAttribute("aria-label") ?? node.textContent;

/** Run `change`. If it removes the focused control, focus its twin, its message, or the list. */
export function keepingFocus(list, change) {
  const focused = document.activeElement;
  if (focused === list || !list.contains(focused)) return change();
  const ts = focused.closest("article")?.dataset.ts;
  const scope = () => (ts && list.querySelector(`article[data-ts="${ts}"]`)) || list;
  const twins = () => [...scope().querySelectorAll(FOCUSABLE)].filter((node) => nameOf(node) === nameOf(focused));
  const position = twins().indexOf(focused);
  change();
  (twins()[position] ?? scope()).focus({ preventScroll: true });
}

/** Arrow keys move among a toolbar's buttons. */
export function moveInToolbar(event) {
  const step = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
  if (!step) return;
  event.preventDefault();
  event.target[step]?.focus();
}
