// Keys, and answers sent without a page load. Every request here is safe to repeat.
"use strict";

const screen = document.getElementById("screen");
const offline = document.getElementById("offline");
const POLL_MS = 4000;
const TIMEOUT_MS = 20000;
let busy = false;
let unsent = false;
let poll;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function fetchUntilAnswered(url, options) {
  for (let delay = 500; ; delay = Math.min(2 * delay, 8000)) {
    try {
      const response = await fetch(url, {
        ...options,
        headers: { "Crowdqa-Fragment": "1" },
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      if (response.status < 500) return { status: response.status, html: await response.text() };
    } catch {
      // The connection dropped: try again below.
    }
    offline.hidden = false;
    await sleep(delay);
  }
}

async function swap(url, options = {}) {
  busy = true;
  unsent = options.method === "POST";
  clearTimeout(poll);
  const { status, html } = await fetchUntilAnswered(url, options);
  offline.hidden = true;
  unsent = false;
  if (![200, 409, 422].includes(status)) return location.reload();
  screen.innerHTML = html;
  screen.querySelector("[data-focus]").focus({ preventScroll: true });
  if (screen.getBoundingClientRect().top < 0) scrollTo(0, 0);
  busy = false;
  pollIfWaiting();
}

function pollIfWaiting() {
  const link = screen.querySelector("[data-poll]");
  if (link) poll = setTimeout(() => swap(link.href), POLL_MS);
}

screen.addEventListener("submit", (event) => {
  event.preventDefault();
  if (busy) return;
  event.submitter.classList.add("sent");
  swap(event.target.action, { method: "POST", body: new FormData(event.target, event.submitter) });
});

screen.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-swap]");
  // The second click of a double click would land on the next task, unseen.
  if (link || event.detail > 1) event.preventDefault();
  if (link && !busy) swap(link.href);
});

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || !event.key) return;
  const target = screen.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
  if (target) {
    event.preventDefault();
    target.click();
  }
});

addEventListener("beforeunload", (event) => {
  if (unsent) event.preventDefault();
});

pollIfWaiting();
