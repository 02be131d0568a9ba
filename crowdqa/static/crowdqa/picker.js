// Searches a long list or a tree of choices, and moves through it with the arrow keys.
//
// The rows are the form's own buttons and inputs (web/picker.py). This script only hides, marks and
// clicks them, so drafts, follow-up questions and the outbox need to know nothing of it.
// It is served with the widgets' scripts, so its listeners run before those of form.js.
"use strict";

{
  // Showing no more than this keeps each key press quick, however many choices there are.
  const MOST_SHOWN = 40;
  const ROWS = ".cq-many :is(button, label)";
  const SEARCH = ".cq-picker .cq-search input";
  const indexes = new WeakMap();

  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/[\s/_]+/g, " ").trim();
  const controlOf = (row) => row.querySelector("input") ?? row;
  const nameOf = (row) => controlOf(row).value || row.querySelector("span").textContent;
  const marked = (picker) => picker.querySelector(".cq-marked");

  function branchesAbove(row) {
    const branch = row.parentElement.closest(".cq-many details");
    return branch ? [branch, ...branchesAbove(branch)] : [];
  }

  function indexOf(picker) {
    if (indexes.has(picker)) return indexes.get(picker);
    const rows = [...picker.querySelectorAll(ROWS)].map((row) => {
      const branches = branchesAbove(row);
      const described = [row, ...branches.map((branch) => branch.firstElementChild)];
      const about = plain(described.map((one) => one.querySelector("small")?.textContent ?? "").join(" "));
      return { row, branches, about, path: plain(nameOf(row)), leaf: plain(nameOf(row).split(" / ").pop()) };
    });
    const branches = [...picker.querySelectorAll(".cq-many details")].map((branch) => [branch, branch.open]);
    return indexes.set(picker, { rows, branches }).get(picker);
  }

  // Return how well a choice matches, with 0 for the best and -1 for not at all.
  function rank({ path, leaf, about }, wanted, words) {
    if (!words.every((word) => path.includes(word) || about.includes(word))) return -1;
    return [
      path === wanted,
      leaf === wanted,
      leaf.startsWith(wanted),
      words.every((word) => ` ${path}`.includes(` ${word}`)),
      words.every((word) => path.includes(word)),
      true,
    ].indexOf(true);
  }

  function search(picker) {
    const wanted = plain(picker.querySelector(SEARCH).value);
    const { rows, branches } = indexOf(picker);
    const words = wanted.split(" ");
    const ranked = wanted ? rows.map((entry) => ({ ...entry, rank: rank(entry, wanted, words) })) : [];
    const found = ranked.filter(({ rank }) => rank >= 0).sort((one, other) => one.rank - other.rank);
    const shown = new Set(found.slice(0, MOST_SHOWN).flatMap(({ row, branches }) => [row, ...branches]));
    for (const { row } of rows) row.hidden = Boolean(wanted) && !shown.has(row);
    for (const [branch, wasOpen] of branches) {
      branch.hidden = Boolean(wanted) && !shown.has(branch);
      branch.open = wanted ? shown.has(branch) : wasOpen;
    }
    const { none, more } = picker.querySelector(".cq-found").dataset;
    mark(picker, found[0]?.row, wanted && !found.length ? none : found.length > MOST_SHOWN ? more : "");
  }

  // Mark the row or the branch that Enter would take, and tell a screen reader of it.
  function mark(picker, target, note = "") {
    marked(picker)?.classList.remove("cq-marked");
    const name = Object.assign(document.createElement("i"), { textContent: target?.querySelector("span").textContent ?? "" });
    picker.querySelector(".cq-found").replaceChildren(name, note);
    target?.classList.add("cq-marked");
    target?.scrollIntoView({ block: "nearest" });
  }

  function move(picker, by) {
    const isShown = (one) => !one.closest("[hidden]") && branchesAbove(one).every((branch) => branch.open || branch.firstElementChild === one);
    const isSearching = picker.querySelector(SEARCH).value;
    const shown = [...picker.querySelectorAll(isSearching ? ROWS : `${ROWS}, .cq-many summary`)].filter(isShown);
    const at = shown.indexOf(marked(picker));
    mark(picker, shown.at(at < 0 ? Math.min(by, 0) : (at + by) % shown.length));
  }

  // Open the marked branch, or close the one that holds the mark.
  function fold(picker, open) {
    const target = marked(picker);
    const branch = open ? target.matches("summary") && target.parentElement : branchesAbove(target).find((one) => one.open);
    if (!branch) return;
    branch.open = open;
    mark(picker, branch.firstElementChild);
  }

  function take(picker, field) {
    const target = marked(picker);
    if (target.matches("summary")) return target.click();
    const wasSearching = field.value;
    controlOf(target).click();
    if (!wasSearching || !picker.isConnected) return;
    field.value = "";
    search(picker);
  }

  // List what is ticked above the rows, since those may be folded away or scrolled out of view.
  function listPicked(picker) {
    const list = picker.querySelector(".cq-picked");
    const chips = [...picker.querySelectorAll(".cq-many input:checked")].map((input) => {
      const name = nameOf(input.parentElement);
      const chip = Object.assign(document.createElement(input.type === "radio" ? "b" : "button"), { textContent: name, dir: "auto" });
      if (input.type === "radio") return chip;
      Object.assign(chip, { type: "button", ariaLabel: `${list.dataset.remove}: ${name}` });
      chip.addEventListener("click", () => (input.click(), offerSearch(picker)));
      return chip;
    });
    list?.replaceChildren(...chips);
  }

  // Where the choices have no keys, typing searches them at once. On a phone, that would bring up a keyboard.
  function offerSearch(picker) {
    if (!picker?.closest("#screen") || picker.querySelector(ROWS).querySelector("kbd")) return;
    if (!matchMedia("(pointer: coarse)").matches) picker.querySelector(SEARCH).focus({ preventScroll: true });
  }

  document.addEventListener(
    "keydown",
    (event) => {
      const { target: field, key } = event;
      if (!field.matches?.(SEARCH) || event.isComposing) return;
      const picker = field.closest(".cq-picker");
      const isEmpty = !field.value;
      if (key === "ArrowDown" || key === "ArrowUp") move(picker, key === "ArrowDown" ? 1 : -1);
      else if ((key === "ArrowRight" || key === "ArrowLeft") && isEmpty && marked(picker)) {
        fold(picker, (key === "ArrowRight") === (getComputedStyle(picker).direction === "ltr"));
      } else if (key === "Enter" && !(event.ctrlKey || event.metaKey) && (marked(picker) || !isEmpty)) {
        if (marked(picker) && !event.repeat) take(picker, field);
      } else if (key === "Backspace" && (!isEmpty || event.repeat)) return event.stopImmediatePropagation();
      else return;
      event.preventDefault();
      event.stopImmediatePropagation();
    },
    true,
  );

  document.addEventListener("input", ({ target }) => target.matches(SEARCH) && search(target.closest(".cq-picker")));

  // Other widgets' listeners may yet untick something, so the list is made after them.
  document.addEventListener("click", ({ target }) => {
    const picker = target.matches(".cq-many input") && target.closest(".cq-picker");
    if (picker) setTimeout(() => listPicked(picker));
  });

  document.addEventListener("cq:begin", ({ target }) => target.querySelectorAll(".cq-picker").forEach(listPicked));

  // A question's picker is offered when the question gets the focus, and a row of buttons when its card does.
  const buttonsIn = (card) => card?.querySelector(".cq-picker:has(.cq-choices)");
  document.addEventListener("focusin", ({ target }) => {
    if (target.matches(".cq-answers fieldset")) offerSearch(target.querySelector(".cq-picker"));
    else if (target.matches("[data-focus]")) offerSearch(buttonsIn(target));
  });
  offerSearch(buttonsIn(document.querySelector("[data-focus]")));
}
