// The JSON routes. The token leaves the address bar at once, and stays with this tab.

const given = new URLSearchParams(location.search).get("token");
if (given) {
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`);
}
export const token = sessionStorage.getItem("token") ?? "";

export const get = (...path) => call(path, { method: "GET" });
export const post = (path, body = {}) => call(path, { method: "POST", body: JSON.stringify(body) });

async function call(path, request) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const address = `/api/${path.map(encodeURIComponent).join("/")}`;
  const response = await fetch(address, { ...request, headers }).catch(() => {
    throw new Error("The server does not answer. Start it again with `vc serve`.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
