// Keeps the part of a page marked data-live up to date, for as long as it is so marked.
"use strict";

const REFRESH_MS = 2500;

async function refresh() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  const started = performance.now();
  // Leave it alone while somebody is reading it by keyboard.
  if (!document.hidden && !live.contains(document.activeElement)) {
    try {
      const html = await (await fetch(location.href)).text();
      const page = new DOMParser().parseFromString(html, "text/html");
      const fresh = page.getElementById(live.id);
      if (fresh) live.replaceWith(fresh);
    } catch {
      // The server is away: the next round tries again.
    }
  }
  // A page that is slow to make is asked for less often.
  setTimeout(refresh, Math.max(REFRESH_MS, 20 * (performance.now() - started)));
}

setTimeout(refresh, REFRESH_MS);
