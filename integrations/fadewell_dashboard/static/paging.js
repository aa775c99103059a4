// A list that comes a page at a time, with Previous and Next under it.

import { get } from "./api.js";
import { button, element } from "./dom.js";
import { loader } from "./loading.js";
import { adjust, go, place, watch } from "./place.js";

const SIZE = 10;

const pageWanted = () => Math.max(0, Number.parseInt(place.page, 10) || 0);

export async function getPage(route, query = {}) {
  const page = pageWanted();
  const answer = await get(route, { ...query, limit: SIZE, offset: page * SIZE });
  return { ...answer, page, isLast: answer.next_offset === null };
}

// Like `loader`, for a panel whose `show` fills `list` from an answer of `getPage`.
export function pagedLoader(list, ask, show) {
  const panel = list.closest(".panel");
  const previous = turner("Previous", -1);
  const next = turner("Next", 1);
  const number = element("span", "quiet");
  const pager = element("nav", "pager", previous, number, next);
  let pageShown = 0;
  number.role = "status";
  pager.ariaLabel = "Pages";
  panel.append(pager);

  const load = loader(panel, ask, (answer, another) => {
    const { page, isLast } = answer;
    show(answer);
    if (page > 0 && list.querySelector(".empty")) return another || adjust({ page: "0" });
    pager.hidden = page === 0 && isLast;
    number.textContent = `Page ${page + 1}`;
    previous.ariaDisabled = String(page === 0); // If really disabled, it would lose the focus.
    next.ariaDisabled = String(isLast);
    if (page !== pageShown && list.getBoundingClientRect().top < 0) panel.scrollIntoView();
    pageShown = page;
  });
  watch(["page"], load);
  return load;
}

function turner(label, step) {
  const turn = () => go({ page: String(Math.max(0, pageWanted() + step)) });
  return button("", (pressed) => pressed.ariaDisabled === "true" || turn(), label);
}
