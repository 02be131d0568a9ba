// The data browser's list: ticking rows, and asking about an action in a dialog. Without this script
// the same form is posted, and the question is a page of its own.
"use strict";

const PARTS = { "Crowdqa-Parts": "1" };
const byId = (id) => document.getElementById(id);
const listedRows = () => [...document.querySelectorAll("#rows > [data-task]")];
const tickOf = (row) => row?.querySelector("[name=_selected_action]");
const parsedHtml = (html) => new DOMParser().parseFromString(html, "text/html");

function showToast(...parts) {
  byId("toast").replaceChildren(...parts);
}

function showTicked() {
  const form = byId("selection");
  if (!byId("actions")) return;
  const ticks = listedRows().map(tickOf);
  const count = ticks.filter((tick) => tick.checked).length;
  const across = form.elements.select_across;
  if (across && count < ticks.length) across.checked = false;
  byId("tick-all").checked = count === ticks.length;
  byId("tick-all").indeterminate = count > 0 && count < ticks.length;
  byId("ticked").textContent = across?.checked ? "" : `${count} ticked`;
}

{
  let lastTicked = null;

  document.addEventListener("click", (event) => {
    const box = event.target;
    if (!box.matches("#selection [type=checkbox]")) return;
    const ticks = listedRows().map(tickOf);
    if (!ticks.includes(box)) {
      if (box.checked || box.id === "tick-all") for (const tick of ticks) tick.checked = box.checked;
    } else if (event.shiftKey && ticks.includes(lastTicked)) {
      const [first, last] = [ticks.indexOf(box), ticks.indexOf(lastTicked)].sort((a, b) => a - b);
      for (const tick of ticks.slice(first, last + 1)) tick.checked = box.checked;
    }
    lastTicked = box;
    showTicked();
  });

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (form.id !== "selection") return;
    event.preventDefault();
    if (form.ariaBusy || !event.submitter) return;
    form.ariaBusy = "true";
    try {
      const body = new FormData(form, event.submitter);
      const response = await fetch(form.getAttribute("action"), { method: "POST", body, headers: PARTS });
      const onward = response.headers.get("Crowdqa-Location") ?? (response.redirected && location.href);
      if (onward) return location.assign(onward);
      const question = parsedHtml(await response.text()).getElementById("confirm");
      if (!question) throw new Error(response.statusText);
      event.submitter.closest("details")?.removeAttribute("open");
      byId("dialog").replaceChildren(question);
      byId("dialog").showModal();
    } catch {
      showToast("That didn't go through. Reload the page to see how the tasks stand.");
    } finally {
      form.ariaBusy = null;
    }
  });

  document.addEventListener("click", (event) => {
    if (!event.target.closest("#dialog [data-cancel]")) return;
    event.preventDefault();
    byId("dialog").close();
  });

  // A browser may bring the ticks back along with the page.
  addEventListener("pageshow", showTicked);
  showTicked();
}
