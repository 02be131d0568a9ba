// The data browser's rows, and what its other scripts share.
"use strict";

const PARTS = { "Crowdqa-Parts": "1" };
const byId = (id) => document.getElementById(id);
const listedRows = () => [...document.querySelectorAll("#rows > [data-task]")];
const tickOf = (row) => row?.querySelector("[name=_selected_action]");
const parsedHtml = (html) => new DOMParser().parseFromString(html, "text/html");

function showToast(...parts) {
  byId("toast").replaceChildren(...parts);
}

// Gives a row's spans their colours, and scales its boxes to its picture.
function drawRow(row) {
  for (const span of row.querySelectorAll("[data-colour]")) span.style.setProperty("--cq-label", span.dataset.colour);
  const boxes = row.querySelector(".cq-thumb svg");
  if (!boxes) return;
  const image = boxes.previousElementSibling;
  const scale = () => {
    boxes.setAttribute("viewBox", `0 0 ${image.naturalWidth} ${image.naturalHeight}`);
    boxes.classList.toggle("cq-scaled", image.naturalWidth > 0);
  };
  image.addEventListener("load", scale);
  scale();
}

listedRows().forEach(drawRow);

if (byId("tasks")) {
  // The table fills the rest of the window, so that its headings and its scroll bar stay in view.
  const frame = byId("tasks").parentElement;
  const fit = () => frame.style.setProperty("--cq-above", `${frame.getBoundingClientRect().top + scrollY}px`);
  new ResizeObserver(fit).observe(document.querySelector(".cq-toolbar"));
  fit();

  // After an action, or a visit to another page, the user is where they were in it.
  const { path, query } = byId("browser").dataset;
  const [page, top] = JSON.parse(sessionStorage.getItem("crowdqa-place")) ?? [];
  if (page === path + query) frame.scrollTop = top;
  addEventListener("pagehide", () => sessionStorage.setItem("crowdqa-place", JSON.stringify([path + query, frame.scrollTop])));
}
