// Redraws the preview of a worker's screen as the form that describes it is typed in.
"use strict";

{
  const form = document.querySelector("[data-previewed-at]");
  const preview = document.getElementById("preview");
  const PAUSE_MS = 250;
  let timer;
  let latest;

  async function redraw() {
    latest?.abort();
    latest = new AbortController();
    const texts = [...new FormData(form)].filter(([, value]) => typeof value === "string");
    const body = new URLSearchParams([...texts, ["do", "preview"]]);
    try {
      const response = await fetch(form.dataset.previewedAt, { method: "POST", body, signal: latest.signal });
      if (response.ok && !response.redirected) preview.innerHTML = await response.text();
    } catch {
      // More typing cancelled the request, or the browser is offline. The next change tries again.
    }
  }

  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(redraw, PAUSE_MS);
  });
  // Nothing in the preview is sent, and its picture leads nowhere.
  preview.addEventListener("submit", (event) => event.preventDefault());
  preview.addEventListener("click", (event) => event.target.closest("[data-zoom]") && event.preventDefault());
}
