// Building elements. Strings always become text nodes, so stored markup is never parsed.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function drawing(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", () => onClick(made));
  return made;
}

export function fill(list, items, whenEmpty) {
  const refocus = list.contains(document.activeElement) && rememberFocus();
  list.replaceChildren(...(items.length ? items : [element("li", "empty", whenEmpty)]));
  if (refocus) refocus();
}

// Returns a function that puts the focus back. If its list has been redrawn by then, the focus goes
// to the button with the same `data-key`, or else to the one that took its place.
export function rememberFocus() {
  const was = document.activeElement;
  const list = was.closest("ul[id]");
  if (!list) return () => was.focus();
  const buttons = () => [...list.querySelectorAll("button")];
  const index = buttons().indexOf(was);
  list.tabIndex = -1;
  return () => {
    const same = buttons().find(({ dataset }) => dataset.key === was.dataset.key);
    (same ?? buttons()[index] ?? buttons().at(-1) ?? list).focus({ preventScroll: true });
  };
}

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
