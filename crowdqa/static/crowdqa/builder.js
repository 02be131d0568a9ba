// The form builder: only the chosen kind's settings are shown, and the preview follows the typing.
"use strict";

const builder = document.getElementById("builder");
const preview = document.getElementById("preview");
const PAUSE_MS = 250;
let timer;
let latest;

function showWhatFits() {
  for (const row of builder.querySelectorAll("[data-row]")) {
    const input = (name) => builder.elements[`${row.dataset.row}-${name}`];
    for (const setting of row.querySelectorAll("[data-kinds]")) {
      setting.parentElement.hidden = !setting.dataset.kinds.split(" ").includes(input("kind").value);
    }
    input("shown_if").parentElement.hidden = !input("after").value;
    for (const option of builder.querySelectorAll(`[name$=-after] [value="${row.dataset.row}"]`)) {
      option.textContent = input("name").value;
    }
  }
}

async function redraw() {
  latest?.abort();
  latest = new AbortController();
  try {
    const options = { method: "POST", body: new URLSearchParams(new FormData(builder)), signal: latest.signal };
    const response = await fetch(builder.dataset.previewedAt, options);
    if (response.ok && !response.redirected) preview.innerHTML = await response.text();
  } catch {
    // More typing cancelled the request, or the browser is offline. The next change tries again.
  }
}

builder.addEventListener("input", () => {
  builder.dataset.unsaved = "";
  showWhatFits();
  clearTimeout(timer);
  timer = setTimeout(redraw, PAUSE_MS);
});
builder.addEventListener("submit", () => delete builder.dataset.unsaved);
preview.addEventListener("submit", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => "unsaved" in builder.dataset && event.preventDefault());

showWhatFits();
builder.querySelector("[data-go-on] [type=text]")?.focus();
