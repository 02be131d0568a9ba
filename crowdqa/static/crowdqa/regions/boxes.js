// The surface for boxes: a picture on which the mouse, fingers or the keys draw, zoom and pan.
//
// A drag draws a new box, even within another, unless it begins on the selected one.
"use strict";

class BoxSurface {
  // A press that moves less than this many pixels is a click.
  static #SLACK = 5;
  static #ZOOM_STEP = 1.5;
  #editor;
  #stage;
  #view;
  #canvas;
  #resizes;
  // Where each finger or button that is down now is, by the pointer's id.
  #pointers = new Map();
  // The press in progress. Its `kind` is "draw", "pan", or "edit" while Konva follows it.
  #press = null;
  #isSpaceDown = false;

  constructor(editor) {
    this.#editor = editor;
    const [stage, picture] = [(this.#stage = editor.part("stage")), editor.part("picture")];
    this.#view = new PictureView(stage, picture, () => this.draw());
    this.#canvas = new BoxCanvas(editor, this.#view, (box) => this.#onEdit(box));
    this.#resizes = new ResizeObserver(() => this.#view.move());
    this.#resizes.observe(stage);
    const onLoad = () => {
      editor.part("no-picture").hidden = Boolean(this.#view.width);
      if (!this.#view.width) return;
      stage.style.aspectRatio = `${this.#view.width} / ${this.#view.height}`;
      this.#view.move();
    };
    if (picture.complete) onLoad();
    for (const type of ["load", "error"]) editor.on(picture, type, onLoad);
    // The page tries its own copy of the picture again after a failure, and this one follows it.
    editor.on(document, "load", ({ target }) => target !== picture && target.src === picture.src && picture.complete && !this.#view.width && (picture.src = target.src), { capture: true });
    editor.on(stage, "pointerdown", (event) => this.#onDown(event));
    editor.on(window, "pointermove", (event) => this.#onMove(event));
    for (const type of ["pointerup", "pointercancel"]) editor.on(window, type, (event) => this.#onUp(event));
    editor.on(stage, "pointerleave", () => this.#canvas.guide(null));
    editor.on(stage, "wheel", (event) => this.#onWheel(event), { passive: false });
    for (const type of ["keyup", "blur"]) editor.on(window, type, () => (this.#isSpaceDown = false));
    editor.on(editor.part("zoom-in"), "click", () => this.#zoom(BoxSurface.#ZOOM_STEP));
    editor.on(editor.part("zoom-out"), "click", () => this.#zoom(1 / BoxSurface.#ZOOM_STEP));
    editor.on(editor.part("fit"), "click", () => this.#view.move(0));
    editor.on(editor.part("new"), "click", () => this.#addInMiddle());
    editor.on(editor.part("pan"), "click", ({ currentTarget: button }) => {
      button.ariaPressed = stage.classList.toggle("cq-panning");
      this.#canvas.allowGrabs(button.ariaPressed === "false");
    });
  }

  draw() {
    this.#canvas.draw();
    this.#editor.part("zoom").textContent = `${Math.round(100 * this.#view.zoom)}%`;
  }

  reveal(region) {
    if (this.#view.zoom > 1) this.#view.centre(region);
  }

  describe({ x, y, width, height }) {
    return `${Math.round(width)}×${Math.round(height)} @ ${Math.round(x)}, ${Math.round(y)}`;
  }

  // Boxes are listed as they were drawn, so that a row doesn't jump when its box is moved.
  compare() {
    return 0;
  }

  same(one, other) {
    const along = (from, size) => Math.min(one[from] + one[size], other[from] + other[size]) - Math.max(one[from], other[from]);
    if (one.label !== other.label || along("x", "width") <= 0) return false;
    const shared = along("x", "width") * along("y", "height");
    return shared >= this.#editor.settings.min_iou * (one.width * one.height + other.width * other.height - shared);
  }

  kin({ label }) {
    return label;
  }

  clash() {
    return false;
  }

  cancel() {
    const wasBusy = Boolean(this.#press);
    this.#press = null;
    this.#canvas.letGo();
    this.#canvas.sketch(null);
    return wasBusy;
  }

  destroy() {
    this.#resizes.disconnect();
    this.#canvas.destroy();
  }

  onKey({ key, shiftKey }) {
    const { selected, input } = this.#editor;
    const [x, y] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key] ?? [];
    if (key === "+" || key === "=") this.#zoom(BoxSurface.#ZOOM_STEP);
    else if (key === "-") this.#zoom(1 / BoxSurface.#ZOOM_STEP);
    else if (key === "z" && this.#view.zoom > 1) this.#view.move(0);
    else if (key === "z") selected ? this.#view.centre(selected, 0.6) : this.#zoom(3);
    else if (key === " " && this.#view.zoom > 1) this.#isSpaceDown = true;
    else if (x !== undefined && selected && input) this.#nudge(selected, x, y, shiftKey);
    else if (x !== undefined && this.#view.zoom > 1) this.#view.pan(-60 * x, -60 * y);
    else return false;
    return true;
  }

  // Zoom around the selected box, so that it stays in view.
  #zoom(factor) {
    const { selected } = this.#editor;
    this.#view.move(factor);
    if (selected) this.#view.centre(selected);
  }

  // Return the box between two corners in the picture's pixels, cut to the picture, in tenths of a pixel.
  #between(one, other) {
    const tenths = (axis, size) => [one, other].map((corner) => Math.round(10 * Math.min(Math.max(corner[axis], 0), size))).sort((a, b) => a - b);
    const [[left, right], [top, bottom]] = [tenths("x", this.#view.width), tenths("y", this.#view.height)];
    const box = { x: left / 10, y: top / 10, width: (right - left) / 10, height: (bottom - top) / 10 };
    return Math.min(box.width, box.height) * this.#view.scale >= 1 ? box : null;
  }

  // A key moves a box by two pixels of the screen, so zooming in makes the steps finer.
  #nudge(region, x, y, isResizing) {
    const step = Math.max(Math.round(2 / this.#view.scale), 1);
    const moved = (from, size, by, most) => (isResizing ? from : Math.max(Math.min(from + by * step, most - size), 0));
    const corner = { x: moved(region.x, region.width, x, this.#view.width), y: moved(region.y, region.height, y, this.#view.height) };
    const [width, height] = [region.width + isResizing * x * step, region.height + isResizing * y * step];
    const box = width > 0 && height > 0 && this.#between(corner, { x: corner.x + width, y: corner.y + height });
    if (box) this.#editor.replace(region, box, "nudge");
  }

  #addInMiddle() {
    const { x, y } = this.#view.middle;
    const half = Math.min(x, y) / 4;
    const box = this.#between(...[-half, half].map((by) => this.#view.toPicture({ x: x + by, y: y + by })));
    if (box) this.#editor.select(this.#editor.add(box));
    this.#stage.focus({ preventScroll: true });
  }

  #onEdit({ x, y, width, height }) {
    const { selected } = this.#editor;
    const box = this.#between(this.#view.toPicture({ x, y }), this.#view.toPicture({ x: x + width, y: y + height }));
    const isWanted = box && selected && this.#press?.kind === "edit";
    this.#press = isWanted ? null : this.#press;
    if (isWanted) this.#editor.replace(selected, box);
    // Konva says that it is busy until this event is over.
    requestAnimationFrame(() => this.#stage.isConnected && this.draw());
  }

  #onDown(event) {
    if (!this.#view.width || event.button > 1) return;
    const point = this.#view.pointOf(event);
    if (event.isPrimary) this.#pointers.clear();
    this.#pointers.set(event.pointerId, point);
    this.#stage.focus({ preventScroll: true });
    const wantsPan = event.button === 1 || event.shiftKey || this.#isSpaceDown || this.#stage.matches(".cq-panning");
    let kind = this.#canvas.grabs(point) ? "edit" : "draw";
    if (wantsPan || !this.#editor.input || this.#pointers.size > 1) kind = "pan";
    if (this.#pointers.size > 1) this.cancel();
    // This stops the mouse events that Konva listens for.
    if (kind !== "edit") event.preventDefault();
    this.#press = { kind, point, corner: this.#view.toPicture(point), hasMoved: this.#pointers.size > 1 };
  }

  #onMove(event) {
    const [press, last] = [this.#press, this.#pointers.get(event.pointerId)];
    const isOver = this.#stage.contains(event.target);
    if (!isOver && !last) return;
    const point = this.#view.pointOf(event);
    const mayDraw = this.#editor.input && event.pointerType !== "touch" && !this.#stage.matches(".cq-panning");
    this.#canvas.guide(mayDraw && isOver && !this.#editor.selected ? point : null);
    if (!press || !last) return;
    this.#pointers.set(event.pointerId, point);
    press.hasMoved ||= Math.hypot(point.x - press.point.x, point.y - press.point.y) > BoxSurface.#SLACK;
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) this.#pinch(other, last, point);
    else if (press.kind === "pan") this.#view.move(1, last, point);
    else if (press.kind === "draw" && press.hasMoved) {
      const box = this.#between(press.corner, this.#view.toPicture(point));
      this.#canvas.sketch(box && this.#view.toFrame(box));
    }
  }

  // One finger has moved while the other stayed.
  #pinch(still, from, to) {
    const distance = (point) => Math.max(Math.hypot(point.x - still.x, point.y - still.y), 1);
    const midway = (point) => ({ x: (point.x + still.x) / 2, y: (point.y + still.y) / 2 });
    this.#view.move(distance(to) / distance(from), midway(from), midway(to));
  }

  #onUp(event) {
    const press = this.#press;
    if (!this.#pointers.delete(event.pointerId) || !press || this.#pointers.size) return;
    if (event.type === "pointercancel") return void this.cancel();
    // Konva ends its edit at the mouse or touch event that follows this one.
    if (press.kind === "edit" && this.#canvas.isBusy) return;
    this.cancel();
    const point = this.#view.toPicture(this.#view.pointOf(event));
    const box = press.kind === "draw" && this.#between(press.corner, point);
    if (!press.hasMoved) this.#selectAt(point);
    else if (box) this.#editor.add(box);
  }

  // Select the smallest box at a point. Where boxes overlap, each click takes the next.
  #selectAt({ x, y }) {
    const slack = BoxSurface.#SLACK / this.#view.scale;
    const holds = (box) => x >= box.x - slack && x <= box.x + box.width + slack && y >= box.y - slack && y <= box.y + box.height + slack;
    const found = this.#editor.regions.filter(holds).sort((one, other) => one.width * one.height - other.width * other.height);
    this.#editor.select(found[(found.indexOf(this.#editor.selected) + 1) % found.length]);
  }

  // A pinch on a trackpad arrives as the wheel with Ctrl held. The wheel alone scrolls the page,
  // unless the picture is zoomed in.
  #onWheel(event) {
    const lines = event.deltaMode ? 20 : 1;
    if (event.ctrlKey || event.metaKey) {
      this.#view.move(Math.exp(-Math.min(Math.max(lines * event.deltaY, -30), 30) / 100), this.#view.pointOf(event));
    } else if (this.#view.zoom > 1) this.#view.pan(-lines * event.deltaX, -lines * event.deltaY);
    else return;
    event.preventDefault();
  }
}
