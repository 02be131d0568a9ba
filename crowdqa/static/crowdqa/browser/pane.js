// Opens a task beside the list, moves from task to task by the keyboard, and sends decisions without
// leaving the page. The pane's own controls get a key first, so a choice keeps its letter.
"use strict";

if (byId("pane")) {
  const pane = byId("pane");
  const { path, query, columns } = byId("browser").dataset;
  const currentRow = () => document.querySelector("#rows > [aria-current]");
  const rowOf = (id) => listedRows().find((row) => row.dataset.task === id);
  let loading = null; // This can abort the request for a pane that is on its way.
  let isSending = false;
  let turn = 0; // This counts the user's presses, so that a late reply can't undo what they did since.
  for (const type of ["keydown", "pointerdown"]) document.addEventListener(type, () => turn++, true);

  function mark(id) {
    currentRow()?.removeAttribute("aria-current");
    rowOf(id)?.setAttribute("aria-current", "true");
    history.replaceState(null, "", `${path}?${[query, id && `open=${id}`].filter(Boolean).join("&")}`);
  }

  // A long list of choices scrolls by itself, and the result should be in view in it.
  function showChosen() {
    for (const list of pane.querySelectorAll(".cq-many")) {
      const chosen = list.querySelector("[aria-current], :checked");
      if (chosen) list.scrollBy(0, chosen.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2);
    }
  }

  function fill(parts) {
    const hadFocus = pane.hidden || pane.contains(document.activeElement) || byId("rows")?.contains(document.activeElement);
    pane.replaceChildren(parts.getElementById("new-pane").content);
    pane.hidden = false;
    pane.scrollTop = 0;
    showChosen();
    if (hadFocus) pane.focus({ preventScroll: true });
    currentRow()?.scrollIntoView({ block: "nearest" });
  }

  async function partsFrom(response) {
    // Whoever has been logged out is sent to the login page.
    if (response.redirected) location.reload();
    if (response.status === 404) throw new Error("This task has been deleted.");
    if (!response.ok || response.redirected) throw new Error("The site refused that. Reload the page.");
    return parsedHtml(await response.text());
  }

  function report(error) {
    showToast(error instanceof TypeError ? "The site can't be reached. Try again." : error.message);
  }

  async function open(id) {
    loading?.abort();
    const own = (loading = new AbortController());
    mark(id);
    currentRow()?.scrollIntoView({ block: "nearest" });
    pane.ariaBusy = "true";
    try {
      const address = `${path}${id}/?${new URLSearchParams({ list: query })}`;
      fill(await partsFrom(await fetch(address, { headers: PARTS, signal: own.signal })));
    } catch (error) {
      if (own.signal.aborted) return;
      // The pane must never show one task while the list marks another.
      pane.hidden = true;
      pane.replaceChildren();
      report(error);
    }
    loading = pane.ariaBusy = null;
  }

  // The offer to undo goes once the user looks elsewhere, so that its key can't act unseen.
  function visit(id) {
    showToast();
    open(id);
  }

  function close() {
    showToast();
    const link = currentRow()?.querySelector(".cq-open");
    loading?.abort();
    loading = pane.ariaBusy = null;
    pane.hidden = true;
    pane.replaceChildren();
    mark("");
    link?.focus();
  }

  function move(by, { turnsPage = true } = {}) {
    const rows = listedRows();
    const from = currentRow() ?? document.activeElement.closest("#rows > [data-task]");
    const next = from ? rows[rows.indexOf(from) + by] : rows[0];
    const page = document.querySelector(`.cq-paging [rel=${by > 0 ? "next" : "prev"}]`);
    if (next) return visit(next.dataset.task);
    if (page && turnsPage) location.assign(`${page.href}&open=${by > 0 ? "first" : "last"}`);
  }

  function replaceRow(fresh) {
    const old = fresh && rowOf(fresh.dataset.task);
    if (!old) return;
    if (tickOf(old)) tickOf(fresh).checked = tickOf(old).checked;
    fresh.ariaCurrent = old.ariaCurrent;
    old.replaceWith(fresh);
    drawRow(fresh);
  }

  function withColumns(fields) {
    for (const name of JSON.parse(columns)) fields.append("columns", name);
    return fields;
  }

  // Once a decision is undone, it takes the site a moment to work the result out again.
  async function catchUp(id) {
    const began = turn;
    for (let wait = 300; wait < 10_000; wait *= 1.5) {
      await new Promise((resolve) => setTimeout(resolve, wait));
      const address = `${path}${id}/?${withColumns(new URLSearchParams({ list: query }))}`;
      const parts = await partsFrom(await fetch(address, { headers: PARTS }));
      if ("behind" in parts.getElementById("new-row").dataset) continue;
      if (!isSending) replaceRow(parts.getElementById("new-row").content.firstElementChild);
      if (turn === began) fill(parts);
      return;
    }
  }

  async function send(form, submitter) {
    const body = withColumns(new FormData(form, submitter));
    const from = currentRow()?.dataset.task;
    const parts = await partsFrom(await fetch(form.getAttribute("action"), { method: "POST", body, headers: PARTS }));
    const id = parts.getElementById("new-pane").content.querySelector("[data-open]").dataset.open;
    const toast = parts.getElementById("new-toast");
    if (toast) showToast(toast.content);
    replaceRow(parts.getElementById("new-row").content.firstElementChild);
    const hasMoved = from !== currentRow()?.dataset.task;
    const goesOn = toast && !body.has("undo");
    if (goesOn && hasMoved) return;
    // The last task of a page stays open, since turning the page would lose the chance to undo.
    const next = goesOn && rowOf(id)?.nextElementSibling;
    if (next) return open(next.dataset.task);
    loading?.abort();
    loading = pane.ariaBusy = null;
    mark(id);
    fill(parts);
    if (body.has("undo")) catchUp(id).catch(report);
  }

  document.addEventListener("submit", async (event) => {
    if (event.defaultPrevented || !event.target.matches("#pane :is(#answer, #undo), #toast form")) return;
    event.preventDefault();
    // A key that is pressed while the next task loads was not meant for the one that is leaving.
    if (isSending || (loading && pane.contains(event.target))) return;
    isSending = true;
    await send(event.target, event.submitter).catch(report);
    isSending = false;
  });

  document.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    const [row, step] = [event.target.closest("#rows > [data-task]"), event.target.closest("#pane [data-step]")];
    const isInTick = event.target.closest("input, .cq-tick");
    if (event.target.matches("td.cq-tick")) tickOf(row).click();
    else if (step) move(Number(step.dataset.step));
    else if (event.target.closest("#pane [data-close]")) close();
    else if (row && !isInTick && (event.target.closest("a") || getSelection().isCollapsed)) visit(row.dataset.task);
    else return;
    event.preventDefault();
  });

  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const typing = "input:not([type=checkbox]), textarea, select, audio, video, [data-own-keys]";
    if (event.target.closest(typing) || byId("dialog").open) return;
    const isGrid = document.querySelector(".cq-grid");
    const steps = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, ...(isGrid && { ArrowRight: 1, ArrowLeft: -1 }) };
    if (event.key in steps) move(steps[event.key], { turnsPage: !event.repeat });
    else if (event.key === "Escape" && !pane.hidden) close();
    else if (event.key === "x") tickOf(currentRow() ?? event.target.closest("[data-task]"))?.click();
    else if (event.key === "/") byId("search").select();
    else if (event.key === "+") byId("add-filter").open = true;
    else return;
    event.preventDefault();
  });

  if (!pane.hidden) {
    mark(pane.querySelector("[data-open]").dataset.open);
    showChosen();
    currentRow()?.scrollIntoView({ block: "nearest" });
  }
}
