// Choosing the user and namespace. An empty one points to the others.

import { request } from "./api.js";
import { command } from "./commands.js";
import { button, byId, element, fill } from "./dom.js";
import { loader } from "./loading.js";
import { SCOPE, go, place, watch } from "./place.js";

const SUGGESTED = 8;

const chooser = byId("scope");
const nameOf = ({ user, namespace }) => `${user} / ${namespace}`;
const isShown = ({ user, namespace }) => user === place.user && namespace === place.namespace;
const visit = (scope) => go({ ...scope, question: "", search: "", state: "", page: "0", memory: "" });
let scopes = [];

loader(chooser, () => request("v1/users"), (found) => {
  scopes = found.sort((one, other) => nameOf(one).localeCompare(nameOf(other)));
  show();
});

function show() {
  const { user, namespace } = place;
  if (!scopes.some(isShown)) scopes.push({ user, namespace });
  chooser.replaceChildren(...scopes.map((scope) => new Option(nameOf(scope))));
  chooser.selectedIndex = scopes.findIndex(isShown);
  byId("empty-scope").textContent = nameOf(place);
  byId("import-command").textContent = command("import", "FILE");
  byId("init-command").textContent = command("init");

  const others = scopes.filter((scope) => !isShown(scope));
  others.sort((one, other) => (other.user === user) - (one.user === user));
  byId("elsewhere").hidden = !others.length;
  fill(byId("other-scopes"), others.slice(0, SUGGESTED).map(suggestion), "");
}

function suggestion(scope) {
  const choose = () => visit(scope) && chooser.focus();
  return element("li", "", button("", choose, nameOf(scope)));
}

watch(SCOPE, show);
chooser.addEventListener("change", () => visit(scopes[chooser.selectedIndex]) || show());
