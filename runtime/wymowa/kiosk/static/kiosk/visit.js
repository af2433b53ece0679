// The visit, which the server holds in memory. Browsers write their storage to disk, so only
// its token goes there: enough to survive a reload, and of no use once the visit has ended.

import { call } from "/shared/api.js";

export const visit = {};

export const hasVisit = () => sessionStorage.token !== undefined;

export const visitPath = (path = "") => `/visits/${sessionStorage.token}${path}`;

export async function beginVisit(details) {
  Object.assign(visit, await call("POST", "/visits", details));
  sessionStorage.clear();
  sessionStorage.token = visit.token;
}

/** Calls an endpoint that answers with the visit's state. */
export async function updateVisit(method, path, body) {
  return Object.assign(visit, await call(method, visitPath(path), body));
}

/** Ends the visit and loads the page afresh, so that nothing of this child stays in it. */
export async function reset() {
  document.body.hidden = true;
  const ending = hasVisit() && call("DELETE", visitPath());
  sessionStorage.clear();
  await Promise.allSettled([ending]); // if this fails, the server forgets it when it is idle
  location.replace("/");
}
