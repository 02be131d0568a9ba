// Ticking rows of the data browser, and asking about an action in a dialog. Without this script the
// same form is posted, and the question is a page of its own.
"use strict";

if (byId("actions")) {
  const form = byId("selection");
  const across = form.elements.select_across;
  // Ticks last from page to page of one list. An export's address has room for this many.
  const [STORED, MOST_KEPT] = ["crowdqa-ticks", 250];
  const list = `${byId("browser").dataset.path}?${form.dataset.filter}`;
  const ticks = () => listedRows().map(tickOf);
  const ticked = () => [...form.querySelectorAll("[name=_selected_action]:checked")];
  const forget = () => sessionStorage.removeItem(STORED);
  let lastTicked = null;

  function showTicked() {
    const [here, all] = [ticks().filter((tick) => tick.checked).length, ticked().length];
    if (across && here < ticks().length) across.checked = false;
    byId("tick-all").checked = here === ticks().length;
    byId("tick-all").indeterminate = here > 0 && here < ticks().length;
    const elsewhere = all > here ? `, ${all - here} on other pages` : "";
    byId("ticked").textContent = across?.checked ? "" : `${all} ticked${elsewhere}`;
  }

  function changed() {
    showTicked();
    const ids = ticked().map((tick) => tick.value);
    if (ids.length <= MOST_KEPT) sessionStorage.setItem(STORED, JSON.stringify({ list, ids }));
    else showToast(`Only ${MOST_KEPT} ticks can be taken to another page. For more, filter the list and take all of it.`);
  }

  function restore() {
    const stored = JSON.parse(sessionStorage.getItem(STORED));
    const ids = new Set(stored?.list === list ? stored.ids : []);
    for (const tick of ticks()) tick.checked = ids.delete(tick.value);
    const unseen = (value) => Object.assign(document.createElement("input"), { type: "checkbox", name: "_selected_action", value, checked: true });
    byId("elsewhere").replaceChildren(...[...ids].map(unseen));
    changed();
  }

  form.addEventListener("click", ({ target: box, shiftKey }) => {
    const all = ticks();
    if (box.id === "untick") {
      for (const tick of ticked()) tick.checked = false;
    } else if (!box.matches("[type=checkbox]")) {
      return;
    } else if (!all.includes(box)) {
      if (box.checked || box.id === "tick-all") for (const tick of all) tick.checked = box.checked;
    } else if (shiftKey && all.includes(lastTicked)) {
      const [first, last] = [all.indexOf(box), all.indexOf(lastTicked)].sort((a, b) => a - b);
      for (const tick of all.slice(first, last + 1)) tick.checked = box.checked;
    }
    lastTicked = box;
    changed();
  });

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy || !event.submitter) return;
    form.ariaBusy = "true";
    try {
      const body = new FormData(form, event.submitter);
      const response = await fetch(form.getAttribute("action"), { method: "POST", body, headers: PARTS });
      // Whoever has been logged out is sent to the login page, and keeps their ticks.
      if (response.redirected) return location.reload();
      const onward = response.headers.get("Crowdqa-Location");
      if (onward) {
        forget();
        return location.assign(onward);
      }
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

  byId("dialog").addEventListener("submit", (event) => {
    // A large selection takes a while, and a second press would do it twice.
    if (event.target.ariaBusy) return event.preventDefault();
    event.target.ariaBusy = "true";
    forget();
  });

  byId("dialog").addEventListener("click", (event) => {
    if (!event.target.closest("[data-cancel]")) return;
    event.preventDefault();
    byId("dialog").close();
  });

  // This also fires when the browser brings the page back, with whatever was ticked or asked then.
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    byId("dialog").close();
    restore();
  });
  restore();
}
