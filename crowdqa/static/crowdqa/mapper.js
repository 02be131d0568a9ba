// The column mapper: after each correction, the site reads the file again and the page is redrawn.
"use strict";

const mapper = document.getElementById("mapper");
const progress = document.getElementById("mapper-status");
// Arrow keys change a closed menu at every step, so wait for the user to settle on one.
const PAUSE_MS = 350;
let timer;
let corrections = 0;
let isReading = false;

function markAsStale() {
  corrections += 1;
  mapper.setAttribute("aria-busy", "true");
  for (const button of mapper.querySelectorAll("[data-import]")) button.disabled = true;
  progress.textContent = "Reading the file again…";
}

// A large file is slow to read, so there is only ever one request under way.
async function update() {
  if (isReading) return;
  isReading = true;
  const sent = corrections;
  const body = new URLSearchParams(new FormData(mapper));
  body.set("update", "1");
  let page;
  try {
    const response = await fetch(location.href, { method: "POST", body });
    if (response.ok) page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    // The site can't be reached, which is reported below.
  }
  // Redrawing would shut a menu that the user is choosing from.
  while (CSS.supports("selector(:open)") && mapper.querySelector("select:open")) {
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  isReading = false;
  if (sent !== corrections) return update();
  mapper.removeAttribute("aria-busy");
  const fresh = page?.getElementById("mapper");
  if (fresh) {
    redraw(fresh);
    progress.textContent = fresh.dataset.summary;
  } else if (page) {
    location.reload(); // The import was started in another tab, or the user must log in again.
  } else {
    progress.textContent = "The preview could not be updated. Press “Update the preview” to try again.";
    mapper.dataset.failed = "";
  }
}

// Put the new form in place, and leave the user where they were in it.
function redraw(fresh) {
  const focused = mapper.contains(document.activeElement) && document.activeElement.id;
  const scrolled = document.getElementById("columns")?.scrollLeft;
  for (const details of mapper.querySelectorAll("details[open]")) {
    fresh.querySelector(`#${details.id}`)?.setAttribute("open", "");
  }
  // What is being typed has not been sent yet.
  const typing = mapper.querySelector("input[type=text]:focus");
  mapper.replaceChildren(...fresh.children);
  delete mapper.dataset.failed;
  document.getElementById("columns")?.scrollTo({ left: scrolled });
  const again = focused && document.getElementById(focused);
  if (again && typing) again.value = typing.value;
  if (again) again.focus({ preventScroll: true });
}

mapper.addEventListener("change", () => {
  markAsStale();
  clearTimeout(timer);
  timer = setTimeout(update, PAUSE_MS);
});
mapper.addEventListener("submit", () => clearTimeout(timer));
mapper.dataset.scripted = "";
