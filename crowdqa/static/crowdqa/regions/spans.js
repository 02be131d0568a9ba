// The surface for spans: a text in which the mouse, a finger or the keys mark words.
//
// Regions count code points. Everything else here counts UTF-16 units, as the browser does.
"use strict";

class SpanSurface {
  // A press that moves less than this many pixels is a click.
  static #SLACK = 4;
  static #MOST_LANES = 8;
  static #LONGEST_QUOTE = 80;
  #editor;
  #stage;
  #text;
  #words;
  #highlights;
  #resizes;
  #marks = new WeakMap();
  // The press in progress, and the words that it would mark.
  #press = null;
  #preview = null;
  // Where the arrow keys are in the text: { anchor, focus }, which are both words.
  #cursor = null;

  constructor(editor) {
    this.#editor = editor;
    [this.#stage, this.#text] = [editor.part("stage"), editor.part("text")];
    const { text } = editor.settings;
    // The text came as JSON, since HTML would drop each carriage return and so shift all after it.
    this.#text.replaceChildren(document.createTextNode(text.replace(/\r(?!\n)/g, "\n")));
    this.#words = new Words(text);
    this.#highlights = new Highlights(this.#text, editor.part("marks"));
    const lanes = Math.min(editor.layers.length, SpanSurface.#MOST_LANES);
    this.#stage.style.setProperty("--cq-lanes", `${lanes * Highlights.LANE}px`);
    let width = this.#text.clientWidth;
    this.#resizes = new ResizeObserver(() => {
      if (width !== this.#text.clientWidth) this.#highlights.forget();
      width = this.#text.clientWidth;
      this.#paint();
    });
    this.#resizes.observe(this.#stage);
    editor.on(this.#stage, "scroll", () => this.#paint());
    editor.on(this.#stage, "pointerdown", (event) => this.#onDown(event));
    editor.on(this.#stage, "pointermove", (event) => this.#onMove(event));
    editor.on(this.#stage, "pointerup", (event) => this.#onUp(event));
    editor.on(this.#stage, "pointercancel", () => this.cancel());
    if (!editor.input) return;
    editor.on(this.#stage, "dblclick", (event) => this.#onDoubleClick(event));
    // With Ctrl held, the browser selects the text as usual, so that it can be copied.
    editor.on(this.#stage, "mousedown", (event) => this.#press && event.preventDefault());
  }

  draw() {
    const editor = this.#editor;
    const others = editor.layers.flatMap((layer, at) => layer.regions.map((region) => this.#markOf(region, at)));
    const marks = [...editor.regions.map((region) => this.#markOf(region)), ...others];
    this.#highlights.keep([...marks, this.#preview].filter(Boolean));
    this.#paint();
  }

  reveal(region) {
    this.#scrollTo(this.#markOf(region));
  }

  describe(region) {
    const { start, end } = this.#words.toUnits({ ...region, end: Math.min(region.end, region.start + SpanSurface.#LONGEST_QUOTE) });
    return this.#editor.settings.text.slice(start, end) + (region.end - region.start > SpanSurface.#LONGEST_QUOTE ? "…" : "");
  }

  compare(one, other) {
    return one.start - other.start || other.end - one.end;
  }

  same(one, other) {
    return one.start === other.start && one.end === other.end && one.label === other.label;
  }

  kin({ start }) {
    return start;
  }

  clash(one, other) {
    return this.#editor.settings.overlaps ? this.same(one, other) : one.start < other.end && other.start < one.end;
  }

  cancel() {
    const wasBusy = Boolean(this.#preview);
    this.#press = this.#preview = this.#cursor = null;
    this.#stage.classList.remove("cq-dragging");
    if (wasBusy) this.draw();
    return wasBusy;
  }

  destroy() {
    this.#resizes.disconnect();
  }

  // A label's key marks the words that the arrow keys have picked.
  onLabel() {
    if (this.#cursor) this.#add(this.#preview);
  }

  onKey({ key, shiftKey }) {
    const { selected, input } = this.#editor;
    const forwards = this.#text.matches(":dir(rtl)") ? -1 : 1;
    const by = { ArrowRight: forwards, ArrowLeft: -forwards }[key];
    const lines = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (!input) return false;
    if (by && selected) this.#moveEdge(selected, shiftKey ? "end" : "start", by);
    else if (by) this.#moveCursor(this.#nextWord(by), shiftKey);
    else if (lines && this.#cursor) this.#moveCursor(this.#wordOnLine(lines), shiftKey);
    else if (key === " " && this.#cursor) this.#add(this.#preview);
    else return false;
    return true;
  }

  get #toWords() {
    return this.#editor.settings.snap_to_words;
  }

  #markOf(region, layer) {
    if (!this.#marks.has(region)) this.#marks.set(region, { ...this.#words.toUnits(region), region, layer });
    return this.#marks.get(region);
  }

  #paint() {
    const { scrollTop, clientHeight } = this.#stage;
    this.#highlights.paint(scrollTop - clientHeight / 2, scrollTop + 1.5 * clientHeight, (mark) => this.#look(mark));
  }

  #look({ region, layer: at }) {
    const editor = this.#editor;
    if (!region) return { role: this.#cursor ? "cursor" : "span", colour: editor.colour(this.#press?.region?.label ?? editor.label) };
    const colour = editor.colour(region.label);
    if (at !== undefined) {
      if (region === editor.pointed) return { role: "cursor", colour };
      const layer = editor.layers[at];
      const isShown = layer.isShown && (editor.spotlight ?? layer) === layer;
      return isShown ? { role: "other", colour, lane: at % SpanSurface.#MOST_LANES } : null;
    }
    if (region === this.#press?.region && this.#preview) return null;
    const isSelected = region === editor.selected;
    const role = isSelected || region === editor.pointed ? "selected" : "span";
    return { role, colour, caption: editor.caption(region), verdict: region.verdict, handles: isSelected && editor.input };
  }

  #scrollTo(mark) {
    const [rect] = this.#highlights.rectsOf(mark);
    const { scrollTop, clientHeight } = this.#stage;
    if (rect && (rect.top < scrollTop || rect.bottom + 3 * rect.height > scrollTop + clientHeight)) {
      this.#stage.scrollTop = rect.top - clientHeight / 3;
    }
  }

  #add(units) {
    if (units) this.#editor.add(this.#words.toPoints(units));
  }

  // Return the place between two characters that is nearest to a point of the window.
  #caretAt({ clientX, clientY }) {
    const [text, view] = [this.#text.getBoundingClientRect(), this.#stage.getBoundingClientRect()];
    const within = (value, low, high) => Math.min(Math.max(value, low + 2), high - 2);
    const x = within(clientX, Math.max(text.left, 0), Math.min(text.right, innerWidth));
    const y = within(clientY, Math.max(text.top, view.top, 0), Math.min(text.bottom, view.bottom, innerHeight));
    // Safari has only the older of these two functions.
    const caret = document.caretPositionFromPoint?.(x, y) ?? document.caretRangeFromPoint?.(x, y);
    return (caret?.offsetNode ?? caret?.startContainer) === this.#text.firstChild ? (caret.offset ?? caret.startOffset) : null;
  }

  #wordAt(point) {
    const caret = this.#caretAt(point);
    const x = point.clientX - this.#text.getBoundingClientRect().left;
    const isUnder = (word) => this.#highlights.rectsOf(word).some(({ left, right }) => x >= left - 2 && x <= right + 2);
    return caret === null ? null : [caret, caret - 1].map((unit) => this.#words.wordAt(unit)).find((word) => word && isUnder(word));
  }

  #regionsAt(point) {
    return this.#highlights.at(point).flatMap(({ region, layer }) => (region && layer === undefined ? [region] : []));
  }

  #onDown(event) {
    const side = event.target.dataset.side;
    const isOnScrollbar = event.target === this.#stage;
    if (event.button || !event.isPrimary || event.ctrlKey || event.metaKey || isOnScrollbar) return;
    this.cancel();
    const region = side && this.#editor.selected;
    // A handle is dragged from beside its line, so the pointer stands for a point on the line.
    const { top, bottom } = event.target.getBoundingClientRect();
    const lift = side ? event.clientY - (top + bottom) / 2 : 0;
    const anchor = side ? this.#markOf(region)[side === "start" ? "end" : "start"] : this.#caretAt(event);
    this.#press = { x: event.clientX, y: event.clientY, anchor, region, lift };
    if (!this.#editor.input) return;
    this.#stage.setPointerCapture(event.pointerId);
    this.#stage.classList.add("cq-dragging");
    this.#stage.focus({ preventScroll: true });
    getSelection().removeAllRanges();
  }

  #onMove(event) {
    const press = this.#press;
    if (!press || !event.isPrimary) return;
    press.hasMoved ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > SpanSurface.#SLACK;
    if (!press.hasMoved || !this.#editor.input || press.anchor === null) return;
    const view = this.#stage.getBoundingClientRect();
    this.#stage.scrollTop += (Math.min(event.clientY - view.top, 0) + Math.max(event.clientY - view.bottom, 0)) / 2;
    const caret = this.#caretAt({ clientX: event.clientX, clientY: event.clientY - press.lift });
    if (caret === null) return;
    const units = this.#words.snap(press.anchor, caret, this.#toWords && !event.altKey);
    if (units?.start === this.#preview?.start && units?.end === this.#preview?.end) return;
    this.#preview = units;
    this.draw();
  }

  #onUp(event) {
    const [press, units] = [this.#press, this.#preview];
    if (!press || !event.isPrimary) return;
    this.cancel();
    if (units && press.region) this.#editor.replace(press.region, this.#words.toPoints(units));
    else if (units) this.#add(units);
    else if (!press.region) this.#onClick(event);
  }

  #onClick(event) {
    const editor = this.#editor;
    const [regions, word] = [this.#regionsAt(event), editor.input && this.#wordAt(event)];
    if (event.shiftKey && editor.selected && word) {
      const { start, end } = this.#markOf(editor.selected);
      editor.replace(editor.selected, this.#words.toPoints(word.start < start ? { start: word.start, end } : { start, end: word.end }));
    } else if (event.pointerType === "touch" && !regions.length && !editor.selected) this.#add(word);
    // Where spans overlap, each click takes the next.
    else editor.select(regions[(regions.indexOf(editor.selected) + 1) % regions.length]);
  }

  #onDoubleClick(event) {
    if (event.ctrlKey || event.metaKey) return;
    if (this.#editor.settings.overlaps || !this.#regionsAt(event).length) this.#add(this.#wordAt(event));
  }

  #nextWord(by) {
    if (this.#cursor) return this.#words.step(this.#cursor.focus[by > 0 ? "end" : "start"], by, this.#toWords);
    const { left, right, top } = this.#stage.getBoundingClientRect();
    const corner = { clientX: this.#text.matches(":dir(rtl)") ? right : left, clientY: top };
    return this.#words.step((this.#stage.scrollTop && this.#caretAt(corner)) || 0, 1, this.#toWords);
  }

  #wordOnLine(by) {
    const rects = this.#highlights.rectsOf(this.#preview);
    const rect = this.#cursor.focus.start < this.#cursor.anchor.start ? rects[0] : rects.at(-1);
    const line = parseFloat(getComputedStyle(this.#text).lineHeight);
    this.#stage.scrollIntoView({ block: "nearest" });
    const { left, top } = this.#text.getBoundingClientRect();
    const caret = rect && this.#caretAt({ clientX: left + rect.x + rect.width / 2, clientY: top + rect.y + rect.height / 2 + by * line });
    return caret === null || caret === undefined ? null : this.#words.step(caret, by, this.#toWords);
  }

  #moveCursor(focus, isExtending) {
    if (!focus) return;
    const anchor = (isExtending && this.#cursor?.anchor) || focus;
    this.#cursor = { anchor, focus };
    this.#preview = { start: Math.min(anchor.start, focus.start), end: Math.max(anchor.end, focus.end) };
    this.draw();
    this.#scrollTo(this.#preview);
    this.#editor.part("status").textContent = this.describe(this.#words.toPoints(this.#preview));
  }

  // Move one end of a span by a word. A span keeps at least one.
  #moveEdge(region, side, by) {
    const { start, end } = this.#markOf(region);
    const step = (from) => this.#words.step(from, by, this.#toWords);
    const isGrowing = by > 0 === (side === "end");
    const passed = step(side === "end" ? end : start);
    const edge = isGrowing ? passed : passed && step(side === "end" ? passed.start : passed.end);
    const units = edge && { start, end, [side]: edge[side] };
    if (units && units.start < units.end) this.#editor.replace(region, this.#words.toPoints(units), "edge");
  }
}
