// The JSON routes. The token leaves the address bar at once, and is kept for this origin's other tabs.

const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`);
}
export const token = () => localStorage.getItem("token") ?? "";

export class OutOfReach extends Error {}
const PATIENCE_MS = 20_000;
const LOCKED_OUT = "The server has a new token. Open the address that `vc serve` printed.";

/** A last part that is an object is the query. @param {any[]} path */
export const get = (...path) =>
  call(path, { method: "GET", signal: AbortSignal.timeout(PATIENCE_MS) });
/** @param {string[]} path @param {object} body @param {Record<string, string>} [headers] */
export const post = (path, body = {}, headers) =>
  call(path, { method: "POST", headers, body: JSON.stringify(body) });

/** @param {any[]} path @param {RequestInit} request @returns {Promise<any>} */
async function call(path, request) {
  const headers = {
    Authorization: `Bearer ${token()}`,
    "Content-Type": "application/json",
    ...request.headers,
  };
  const query = typeof path.at(-1) === "object" ? `?${new URLSearchParams(path.pop())}` : "";
  const address = `/api/${path.map(encodeURIComponent).join("/")}${query}`;
  const response = await fetch(address, { ...request, headers }).catch(() => {
    throw new OutOfReach("The server does not answer. Start it again with `vc serve`.");
  });
  if (response.status === 401) throw new OutOfReach(LOCKED_OUT);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
