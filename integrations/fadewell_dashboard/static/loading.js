// Keeping each part of the page up to date, and running what its buttons do.

import { attempt } from "./messages.js";
import { SCOPE, place, watch } from "./place.js";

const loaders = [];

export function refreshAll() {
  for (const load of loaders) load();
}

// Returns a function that fills a part of the page: `ask` fetches, and `show` draws the answer.
//
// One load runs at a time, then one more for all the calls that came meanwhile. So a dragged slider
// cannot flood the server, and an old answer never arrives after a newer one. `show` is told if it
// will be called again. A part is blank from a change of user until that user's answer is in, and
// one in a hidden view waits until that is opened.
export function loader(part, ask, show) {
  const view = part.closest(".view");
  let running = false;
  let wanted = false;

  async function loadOnce() {
    if (view?.hidden) return;
    const asked = { ...place };
    const answer = await ask();
    if (SCOPE.some((name) => asked[name] !== place[name])) return;
    part.classList.remove("blank");
    show(answer, wanted);
  }

  async function load() {
    wanted = true;
    if (running) return;
    running = true;
    part.ariaBusy = "true";
    await Promise.resolve(); // First, the controls catch up with the address.
    while (wanted) {
      wanted = false;
      await attempt(loadOnce, part);
    }
    running = false;
    part.ariaBusy = "false";
  }

  watch(SCOPE, () => {
    part.classList.add("blank");
    load();
  });
  watch(["view"], load);
  loaders.push(load);
  return load;
}

// Runs a button's task, unless it is still running. A disabled button would lose the focus.
export async function press(button, task) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  await attempt(task);
  button.ariaDisabled = "false";
  refreshAll();
}

// The second click of a double click is passed over: by then Pin has become Unpin, or another
// entry's button has moved under the pointer.
export function onPress(button, task) {
  button.addEventListener("click", ({ detail }) => detail > 1 || press(button, task));
}
