// Requests to the server, and the banner that says when it cannot be reached.

const prefix = "/api/v1";

// A stale cookie counts as a wrong token, and too many of those would hold up the next
// sign-in. So after a refusal nothing is sent until the person comes back to the tab.
let signedOut = false;
window.addEventListener("focus", () => (signedOut = false));

/** @param {string} text Empty hides the banner. */
function showBanner(text) {
  const banner = /** @type {HTMLElement} */ (document.getElementById("banner"));
  if (banner.textContent !== text) banner.textContent = text;
  banner.hidden = !text;
}

/**
 * Returns the JSON of the response, or throws an Error whose message is for a person.
 * @template T
 * @param {"GET" | "POST" | "PATCH" | "DELETE"} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function request(method, path, body) {
  if (signedOut) throw new Error("You are signed out.");
  let response;
  try {
    response = await fetch(prefix + path, { method, headers: { "Content-Type": "application/json" }, body: body && JSON.stringify(body) });
  } catch {
    showBanner("Offline. A running turn goes on, and this page catches up when it can reach the server.");
    throw new Error("The server cannot be reached.");
  }
  signedOut = response.status === 401;
  showBanner(signedOut ? "You are signed out. Open a new link from “mentask serve”." : "");
  const answer = await response.json().catch(() => ({ error: `The server answered with status ${response.status}.` }));
  if (!response.ok) throw new Error(answer.error.replace(/^(invalid|not now|not allowed|not found): /, ""));
  return answer;
}

/**
 * Passes on a conversation's events after the numbered one, until the signal aborts.
 * A hidden tab gives up its connection, since a browser allows only six to a server.
 * @param {string} path The conversation's API path.
 * @param {number} after
 * @param {AbortSignal} signal
 * @param {(event: import("./types.js").AgentEvent) => void} receive
 * @param {() => void} connectionChanged
 */
export function follow(path, after, signal, receive, connectionChanged) {
  /** @type {EventSource | undefined} */
  let source;
  let retry = 0;
  const connect = () => {
    source?.close();
    clearTimeout(retry);
    if (signal.aborted || document.hidden) return;
    if (signedOut) return void (retry = setTimeout(connect, 2000));
    source = new EventSource(`${prefix}${path}/events?after=${after}`);
    source.onopen = connectionChanged;
    source.onmessage = (message) => {
      if (Number(message.lastEventId) <= after) return; // a waiting question, sent again
      after = Number(message.lastEventId);
      receive(JSON.parse(message.data));
    };
    source.onerror = () => {
      source?.close(); // its own retries end at the first HTTP error
      retry = setTimeout(connect, 2000);
      connectionChanged();
    };
  };
  document.addEventListener("visibilitychange", connect, { signal });
  signal.addEventListener("abort", connect);
  connect();
}

/**
 * Returns a function that runs work, never twice at once. Calls that come meanwhile cause one more run.
 * A failure is dropped: the banner reports an outage, and the next run tries again.
 * @param {() => Promise<void>} work
 */
export function coalesce(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await work().catch(() => {});
    }
    running = false;
  };
}
