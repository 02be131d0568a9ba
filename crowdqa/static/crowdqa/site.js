// Requests from a worker's page to the site. Each is safe to repeat, and is repeated until the site replies.
//
// Only a response with the header Crowdqa-Outcome counts as the site's reply. Anything else may
// come from a proxy, a hotel's login page or a crash, and says nothing about what was stored.
"use strict";

const TIMEOUT_MS = 20000;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;
// With these statuses the site is busy or restarting, whatever the request was.
const BUSY = [429, 502, 503, 504];
// A request that fails this often while the site otherwise works is given up, so that it holds up no others.
const MOST_FAILURES = 5;

class Site extends EventTarget {
  // What holds up the present request, or null. Its `kind` is "offline", "fault" or "shut-out".
  trouble = null;
  #sessionUrl;
  #csrf;
  #headers;

  // `headers` is a function, which gives further headers each time that a request is sent.
  constructor({ sessionUrl, csrf, headers }) {
    super();
    [this.#sessionUrl, this.#csrf, this.#headers] = [sessionUrl, csrf, headers];
  }

  // Send { url, body }, as a POST if it has a body, for as long as `isWanted` says so.
  // The reply's `outcome` is "accepted" or "refused". It is null if the request was given up.
  async send(request, isWanted) {
    let [reply, failures] = [null, 0];
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      reply = await this.#fetch(request);
      if (reply.outcome) break;
      // Asking about the session tells a fault of this request from one of the site or of the login.
      const session = reply.status && !BUSY.includes(reply.status) ? await this.#fetch({ url: this.#sessionUrl }) : reply;
      if (session.outcome) {
        // Signing in, in any tab, makes the page's CSRF token invalid.
        this.#csrf = session.page.textContent;
        if (++failures === MOST_FAILURES) break;
        if (failures === 1) continue;
      }
      const kind = session.reason ? "shut-out" : session.status ? "fault" : "offline";
      this.#report({ kind, status: reply.status, reason: session.reason });
      await pauseUntilOnline(pause);
      if (!isWanted()) break;
    }
    this.#report(null);
    return reply;
  }

  async #fetch({ url, body }) {
    try {
      const response = await fetch(url, {
        ...(body === undefined ? {} : { method: "POST", body: new URLSearchParams(body) }),
        headers: { "Crowdqa-Fragment": "1", "X-CSRFToken": this.#csrf, ...this.#headers() },
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const page = Object.assign(document.createElement("template"), { innerHTML: await response.text() }).content;
      const reason = page.querySelector("[data-reason]")?.dataset.reason;
      return { status: response.status, outcome: response.headers.get("Crowdqa-Outcome"), reason, page };
    } catch {
      return { status: 0, outcome: null };
    }
  }

  #report(trouble) {
    if (!trouble && !this.trouble) return;
    this.trouble = trouble;
    this.dispatchEvent(new Event("change"));
  }
}

// Wait that long, or until the connection or the worker comes back.
function pauseUntilOnline(ms) {
  const listening = new AbortController();
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    for (const name of ["online", "focus"]) addEventListener(name, resolve, { signal: listening.signal });
  }).finally(() => listening.abort());
}
