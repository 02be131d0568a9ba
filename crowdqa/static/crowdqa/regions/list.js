// The list beside an editor: the answer's regions and, for a reviewer, what each worker marked.
"use strict";

// Finds what stands for the same region as a given one, without comparing it with all the others.
class RegionIndex {
  #surface;
  #byKin = new Map();

  constructor(surface, regions = []) {
    this.#surface = surface;
    for (const region of regions) this.add(region);
  }

  add(region) {
    const kin = this.#surface.kin(region);
    if (!this.#byKin.has(kin)) this.#byKin.set(kin, []);
    this.#byKin.get(kin).push(region);
  }

  find(region) {
    return this.#byKin.get(this.#surface.kin(region))?.find((other) => this.#surface.same(region, other));
  }
}

class RegionList {
  static #MOST_LEFT_OUT = 100;
  #editor;
  #list;
  // The row of each region. Rows are kept, so that a change costs little however long the list is.
  #rows = new Map();
  #regionOf = new WeakMap();
  #listed = undefined;
  #current = null;
  // What each worker marked, by name, and the merged regions with their confidences.
  #marked;
  #estimated;

  constructor(editor) {
    this.#editor = editor;
    this.#list = editor.part("list");
    this.#marked = editor.layers.map(({ name, regions }) => ({ name, index: new RegionIndex(editor.surface, regions) }));
    this.#estimated = new RegionIndex(editor.surface, editor.settings.estimated);
    editor.on(this.#list, "click", ({ target }) => {
      const region = this.#regionOf.get(target.closest("li"));
      if (target.closest("[data-remove]")) editor.remove(region);
      else if (region) editor.select(region, { reveal: true });
    });
    editor.on(editor.part("left-out"), "click", ({ target }) => {
      const region = this.#regionOf.get(target.closest("li"));
      if (target.closest("[data-add]")) editor.select(editor.add(region), { reveal: true });
      else if (region) editor.surface.reveal(region);
    });
    for (const list of [this.#list, editor.part("left-out")]) {
      for (const type of ["pointerover", "pointerleave", "focusin", "focusout"]) {
        editor.on(list, type, ({ target }) => {
          const region = (["pointerover", "focusin"].includes(type) && this.#regionOf.get(target.closest("li"))) || null;
          if (region === editor.pointed) return;
          editor.pointed = region;
          editor.surface.draw();
        });
      }
    }
    editor.layers.forEach((layer, at) => {
      const row = editor.part("layers").children[at];
      editor.on(row.querySelector("input"), "change", ({ target }) => {
        layer.isShown = target.checked;
        editor.surface.draw();
      });
      editor.on(row.querySelector("button"), "click", () => editor.change(layer.regions.map((one) => ({ ...one }))));
      // While the pointer is on a name, only that worker's regions are drawn.
      for (const type of ["pointerenter", "pointerleave"]) {
        editor.on(row, type, () => {
          editor.spotlight = type === "pointerenter" ? layer : null;
          editor.surface.draw();
        });
      }
    });
  }

  draw() {
    const { answer, regions, selected, drawn } = this.#editor;
    const hadFocus = this.#list.contains(document.activeElement);
    if (answer !== this.#listed) this.#fill();
    this.#listed = answer;
    // Tab stops at one row, and the arrow keys go on from there.
    const row = this.#rows.get(selected ?? regions[0]);
    if (this.#current) Object.assign(this.#current.firstElementChild, { tabIndex: -1, ariaCurrent: null });
    if (row) Object.assign(row.firstElementChild, { tabIndex: 0, ariaCurrent: selected && "true" });
    if (selected ?? drawn) this.#scrollTo(this.#rows.get(selected ?? drawn));
    this.#current = row;
    if (hadFocus) (row?.firstElementChild ?? this.#editor.part("stage")).focus({ preventScroll: true });
  }

  onKey({ key, target }) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (!by || !this.#list.contains(target)) return false;
    this.#editor.selectNext(by);
    return true;
  }

  // scrollIntoView would move the page too, from under the pointer.
  #scrollTo(row) {
    const [own, view] = [row.getBoundingClientRect(), this.#list.getBoundingClientRect()];
    this.#list.scrollTop += Math.min(own.top - view.top, 0) + Math.max(own.bottom - view.bottom, 0);
  }

  #fill() {
    const editor = this.#editor;
    const present = new Set(editor.regions);
    for (const [region, row] of this.#rows) if (!present.has(region) && this.#rows.delete(region)) row.remove();
    let next = this.#list.firstElementChild;
    for (const region of editor.regions) {
      if (!this.#rows.has(region)) this.#rows.set(region, this.#row("row", region, this.#support(region)));
      const row = this.#rows.get(region);
      if (row === next) next = next.nextElementSibling;
      else this.#list.insertBefore(row, next);
    }
    this.#list.classList.toggle("cq-long", editor.regions.length > 50);
    editor.part("count").textContent = editor.regions.length;
    editor.part("empty").hidden = editor.answer !== null;
    editor.part("none").hidden = editor.answer?.length !== 0;
    if (editor.part("left-out")) this.#fillLeftOut();
  }

  // Return the names of the workers who marked a region.
  #support(region) {
    return this.#marked.filter(({ index }) => index.find(region)).map(({ name }) => name);
  }

  // List what workers marked and the answer lacks, with the most widely marked first.
  #fillLeftOut() {
    const editor = this.#editor;
    const [listed, groups] = [new RegionIndex(editor.surface, editor.regions), []];
    for (const region of editor.layers.flatMap(({ regions }) => regions)) {
      if (listed.find(region)) continue;
      listed.add(region);
      groups.push({ region, names: this.#support(region) });
    }
    groups.sort((one, other) => other.names.length - one.names.length);
    const rows = groups.slice(0, RegionList.#MOST_LEFT_OUT).map(({ region, names }) => this.#row("other", region, names));
    editor.part("left-out").replaceChildren(...rows);
    editor.part("left-out-count").textContent = groups.length;
    editor.part("left-out").parentElement.hidden = !groups.length;
  }

  #row(template, region, names) {
    const editor = this.#editor;
    const row = editor.part(template).content.firstElementChild.cloneNode(true);
    const [label, what, note] = row.querySelectorAll("[data-slot]");
    label.textContent = region.label;
    what.textContent = editor.surface.describe(region);
    if (region.verdict) note.textContent = editor.settings.words[(row.dataset.verdict = region.verdict)];
    else if (editor.layers.length) {
      const { confidence } = this.#estimated.find(region) ?? {};
      const sure = confidence === undefined ? "" : ` · ${Math.floor(100 * confidence)}%`;
      Object.assign(note, { textContent: `${names.length}/${editor.layers.length}${sure}`, title: names.join(", ") });
    }
    editor.paint(row, region.label);
    this.#regionOf.set(row, region);
    return row;
  }
}
