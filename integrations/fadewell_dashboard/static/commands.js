// Commands to copy into a shell. They name this store, and the user and namespace on show.

import { place } from "./place.js";

// How the server was started: its user, namespace, store and port.
export const start = await (await fetch("start.json")).json();

const quoted = (word) => (/^[\w%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

export function command(...words) {
  const options = ["--store", start.store, "--user", place.user, "--namespace", place.namespace];
  return ["fadewell", ...words, ...options].map(String).map(quoted).join(" ");
}
