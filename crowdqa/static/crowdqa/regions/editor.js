// What the editors of spans and of boxes share: the answer and its history, the labels and the keys.
//
// The answer is null until there is one, and an empty list says that there is nothing to mark. It
// is written as JSON into the editor's one input. An editor without an input is only for looking.
// A region is a plain object that never changes, so an edit makes a new one.
//
// A *surface* (spans.js, boxes.js) draws the regions and turns the pointer's movements into calls
// of `add`, `replace` and `select`. It has these methods:
//   draw()              show the editor's present state
//   reveal(region)      bring a region into view
//   describe(region)    the words for it in the list
//   compare(one, other) their order in the list
//   same(one, other)    whether two people meant the same region
//   kin(region)         a key that any two such regions share
//   clash(one, other)   whether one answer can't have both
//   onKey(event)        handle a key, and return whether it did
//   cancel()            give up what is being drawn, and return whether there was anything
//   onLabel()           optionally, hear that a label was picked while nothing was selected
//   destroy()
"use strict";

class RegionEditor {
  // Each editor starts with the label that was last used for its question.
  static #lastLabels = new Map();
  static #MOST_STEPS = 500;

  answer = null;
  selected = null;
  // The one worker's layer that is drawn for the moment, while the pointer is on their name.
  spotlight = null;
  // The region whose row in a list the pointer is on.
  pointed = null;
  // The region that was just drawn. It is not selected, so that the next label's key leaves it alone.
  drawn = null;
  #past = [];
  #future = [];
  #lastStep = "";
  #listening = new AbortController();

  constructor(host) {
    this.host = host;
    this.settings = JSON.parse(host.querySelector("script").textContent);
    this.input = this.part("answer");
    this.layers = this.settings.layers.map((layer) => ({ ...layer, isShown: true }));
    this.colours = new Map(Object.entries(this.settings.colours));
    const names = this.#labelButtons.map((button) => button.value);
    const last = RegionEditor.#lastLabels.get(this.input?.name);
    this.label = names.includes(last) ? last : names[0];
    for (const button of this.#labelButtons) this.paint(button, button.value);
    this.part("frame").hidden = false;
    this.surface = host.dataset.on === "text" ? new SpanSurface(this) : new BoxSurface(this);
    this.list = new RegionList(this);
    this.#listen();
    this.#keepThroughReloads();
    this.#read();
    this.#showLabel();
  }

  get regions() {
    return this.answer ?? [];
  }

  part(name) {
    return this.host.querySelector(`[data-part="${name}"]`);
  }

  on(target, type, listener, options = {}) {
    target?.addEventListener(type, listener, { ...options, signal: this.#listening.signal });
  }

  colour(label) {
    return this.colours.get(label) ?? "#555";
  }

  paint(element, label) {
    element.style.setProperty("--cq-label", this.colour(label));
  }

  // Return a region's label, with what practice has to say about it.
  caption({ label, verdict }) {
    return verdict && verdict !== "right" ? `${this.settings.words[verdict]}: ${label}` : label;
  }

  // Add a region and return it. It gets the present label unless it has one, and replaces any that it clashes with.
  add(place) {
    const region = { label: this.label, ...place };
    const twin = this.regions.find((other) => Object.keys(region).every((key) => other[key] === region[key]));
    if (!twin) this.#put(region, null, null);
    this.drawn = twin ?? region;
    this.#drawControls();
    return twin ?? region;
  }

  // Change a region. Changes in a row that give the same `step` are undone together.
  replace(old, changes, step = "") {
    if (Object.keys(changes).every((key) => old[key] === changes[key])) return this.draw();
    const region = { ...old, ...changes };
    this.#put(region, old, region, step);
  }

  remove(region) {
    const rest = this.regions.filter((other) => other !== region);
    this.change(rest.length ? rest : null, this.selected === region ? null : this.selected);
    this.#tell("deleted", region);
  }

  select(region, { reveal = false } = {}) {
    [this.selected, this.drawn, this.#lastStep] = [region ?? null, null, ""];
    if (region && reveal) this.surface.reveal(region);
    this.draw();
  }

  // Select the region that is so many places further on in the list.
  selectNext(by) {
    const at = this.regions.indexOf(this.selected);
    this.select(this.regions.at(at < 0 ? Math.min(by, 0) : (at + by) % this.regions.length), { reveal: true });
  }

  change(answer, selected = null, step = "") {
    if (!step || step !== this.#lastStep) this.#past.push({ answer: this.answer, selected: this.selected });
    if (this.#past.length > RegionEditor.#MOST_STEPS) this.#past.shift();
    this.#future = [];
    this.#write({ answer, selected });
    this.#lastStep = step;
  }

  draw() {
    this.#drawControls();
    this.surface.draw();
  }

  #drawControls() {
    const active = this.selected?.label ?? this.label;
    for (const button of this.#labelButtons) button.ariaPressed = button.value === active;
    if (this.input) {
      this.part("nothing").ariaPressed = this.answer?.length === 0;
      this.part("undo").ariaDisabled = !this.#past.length;
      this.part("redo").ariaDisabled = !this.#future.length;
      this.part("delete").ariaDisabled = !(this.selected ?? this.drawn);
    }
    this.list.draw();
  }

  destroy() {
    this.#listening.abort();
    this.surface.destroy();
  }

  get #labelButtons() {
    return [...this.host.querySelectorAll("[data-label]")];
  }

  #put(region, old, selected, step) {
    const all = old ? this.regions.map((other) => (other === old ? region : other)) : [...this.regions, region];
    const kept = all.filter((other) => other === region || !this.surface.clash(region, other));
    this.change(kept, selected, step);
    this.#tell(kept.length < all.length ? "replaced" : "marked", region);
  }

  #tell(what, region) {
    const status = this.part("status");
    status.textContent = `${this.settings.words[what]} ${region.label}, ${this.surface.describe(region)}`;
  }

  #take(answer) {
    this.answer = answer && [...answer].sort((one, other) => this.surface.compare(one, other));
  }

  // Take the answer from the input, which the site or a draft has filled in.
  #read() {
    this.#take(this.input ? JSON.parse(this.input.value || "null") : this.settings.answer);
    [this.#past, this.#future] = [[], []];
    this.select(null);
  }

  #write({ answer, selected }) {
    this.#take(answer);
    this.input.value = this.answer ? JSON.stringify(this.answer) : "";
    // The list of answers that were not saved shows this.
    this.input.dataset.said = this.regions.map(({ label }) => label).slice(0, 20).join(", ");
    this.input.dispatchEvent(new Event("input", { bubbles: true }));
    this.part("status").textContent = "";
    this.select(selected);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push({ answer: this.answer, selected: this.selected });
    this.#write(from.pop());
  }

  #pickLabel(label) {
    RegionEditor.#lastLabels.set(this.input.name, (this.label = label));
    if (this.selected) this.replace(this.selected, { label });
    else this.surface.onLabel?.();
    this.draw();
    this.#showLabel();
  }

  // Among many labels, scroll to the one that is picked.
  #showLabel() {
    const [labels, picked] = [this.part("labels"), this.host.querySelector("[data-label][aria-pressed=true]")];
    const above = picked ? picked.offsetTop - labels.scrollTop : 0;
    if (above < 0 || above + picked?.offsetHeight > labels?.clientHeight) labels.scrollTop = picked.offsetTop - 3;
  }

  #commands = {
    undo: () => this.#travel(this.#past, this.#future),
    redo: () => this.#travel(this.#future, this.#past),
    delete: () => (this.selected ?? this.drawn) && this.remove(this.selected ?? this.drawn),
    nothing: () => {
      const isClearing = this.regions.length;
      this.change(this.answer?.length === 0 ? null : []);
      if (isClearing) this.part("status").textContent = this.settings.words.cleared;
    },
  };

  #listen() {
    const { host } = this;
    // A click on a button leaves the focus on the text or picture, where the arrow keys and Enter work.
    this.on(host, "mousedown", (event) => {
      if (!event.target.closest("button")) return;
      event.preventDefault();
      this.part("stage").focus({ preventScroll: true });
    });
    // This comes before form.js, to which Backspace and Enter mean something else.
    this.on(window, "keydown", (event) => this.#onKey(event), { capture: true });
    if (!this.input) return;
    for (const [name, command] of Object.entries(this.#commands)) this.on(this.part(name), "click", command);
    for (const button of this.#labelButtons) this.on(button, "click", () => this.#pickLabel(button.value));
    this.on(this.part("search"), "input", () => this.#searchLabels());
    this.on(this.input.form, "cq:begin", () => this.#read());
    // Within a form of questions, form.js hands the keys from one question to the next.
    if (host.closest(".cq-answers")) return;
    for (const type of ["focusin", "focusout"]) {
      this.on(host, type, () => {
        for (const button of host.querySelectorAll("[data-key]")) {
          button.ariaKeyShortcuts = type === "focusin" ? button.dataset.key : null;
        }
      });
    }
  }

  // A worker's page keeps drafts of its whole form. On a reviewer's page, the tab keeps this answer
  // for as long as the site would start it from the same one.
  #keepThroughReloads() {
    const { input } = this;
    if (!input?.form || input.closest("#screen, [data-preview]")) return;
    const key = `crowdqa:drawing:${new URL(input.form.getAttribute("action") ?? "", location).pathname}:${input.name}`;
    const start = input.dataset.about + input.value;
    const withStorage = (use) => {
      try {
        return use(sessionStorage);
      } catch {
        return null; // It is full or switched off.
      }
    };
    const kept = withStorage((storage) => JSON.parse(storage.getItem(key)));
    if (kept?.start === start) input.value = kept.value;
    this.on(input, "input", () => withStorage((storage) => storage.setItem(key, JSON.stringify({ start, value: input.value }))));
    this.on(input.form, "submit", () => withStorage((storage) => storage.removeItem(key)));
  }

  #searchLabels() {
    const wanted = this.part("search").value.trim().toLowerCase();
    for (const button of this.#labelButtons) button.hidden = !button.value.toLowerCase().includes(wanted);
  }

  #onSearchKey({ key }) {
    const search = this.part("search");
    if (key !== "Enter" && key !== "Escape") return false;
    const wanted = search.value.trim().toLowerCase();
    const found = this.#labelButtons.filter((button) => !button.hidden);
    const best = found.find((button) => button.value.toLowerCase().startsWith(wanted)) ?? found[0];
    if (key === "Enter" && wanted && best) this.#pickLabel(best.value);
    search.value = "";
    this.#searchLabels();
    this.#showLabel();
    this.part("stage").focus({ preventScroll: true });
    return true;
  }

  #hasKeys({ target }) {
    if (this.host.contains(target)) return true;
    const question = this.host.closest(".cq-answers .cq-current");
    return question && !target.closest?.("input, textarea, select, a, button, summary, cq-regions");
  }

  #onKey(event) {
    if (event.isComposing || !event.key || !this.#hasKeys(event)) return;
    const inSearch = event.target === this.part("search");
    if (inSearch) event.stopPropagation();
    if (!(inSearch ? this.#onSearchKey(event) : this.#obey(event))) return;
    event.preventDefault();
    event.stopPropagation();
  }

  // Carry out a key's command, and return whether it has one.
  #obey(event) {
    const { key, target } = event;
    if ((event.ctrlKey || event.metaKey) && key === "Enter" && this.input && !this.host.closest(".cq-answers")) {
      this.input.form.requestSubmit();
      return true;
    }
    if (event.ctrlKey || event.metaKey) {
      // Where a keyboard's own letters are not Latin, the place of the key counts.
      const letter = /^[a-z]$/i.test(key) ? key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
      const command = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[letter];
      if (command && this.input) this.#commands[command]();
      return Boolean(command && this.input);
    }
    if (key === "Escape") {
      if (this.surface.cancel()) return true;
      if (!this.selected) return false;
      this.select(null);
    } else if ((key === "Backspace" || key === "Delete") && this.input) this.#commands.delete();
    else if (key === "." || key === ",") this.selectNext(key === "." ? 1 : -1);
    else if (key === "/" && this.part("search")) this.part("search").focus();
    else if (key === " " && target.matches("button, input, summary")) return false;
    else return this.list.onKey(event) || (!event.altKey && this.surface.onKey(event));
    return true;
  }
}
