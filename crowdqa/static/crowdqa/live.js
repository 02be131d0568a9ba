// Keeps the parts of a page that are marked data-live up to date, for as long as they are so marked.
"use strict";

const REFRESH_MS = 2500;

// A button marked data-go-on is the step that the user asked for in advance, by the address's query.
function goOn() {
  const button = document.querySelector("[data-go-on]");
  if (!button) return;
  history.replaceState(null, "", location.pathname); // The Back button then stays here.
  button.click();
}

async function refresh() {
  const parts = [...document.querySelectorAll("[data-live]")];
  if (!parts.length) return;
  const started = performance.now();
  // Leave them alone while somebody is reading one by keyboard.
  if (!document.hidden && !parts.some((part) => part.contains(document.activeElement))) {
    try {
      const html = await (await fetch(location.href)).text();
      const page = new DOMParser().parseFromString(html, "text/html");
      for (const part of parts) {
        const fresh = page.getElementById(part.id);
        if (fresh) part.replaceWith(fresh);
      }
      goOn();
    } catch {
      // The server can't be reached, so the next refresh tries again.
    }
  }
  // A page that is slow to make is asked for less often.
  setTimeout(refresh, Math.max(REFRESH_MS, 20 * (performance.now() - started)));
}

goOn();
setTimeout(refresh, REFRESH_MS);
