// Paints boxes over a picture with Konva, whose transformer moves and resizes the selected one.
//
// The canvas is never scaled, so lines and handles keep their size at any zoom. All that is given
// to Konva is in the frame's pixels.
"use strict";

class BoxCanvas {
  // With more boxes than this in view, only those that are wide enough for a caption get one.
  static #MOST_CAPTIONS = 40;
  static #FONT = "600 11px system-ui, sans-serif";
  #editor;
  #view;
  #stage;
  #boxes;
  #live;
  #active;
  #handles;
  #sketch;
  #guides;

  // `onEdit` is given the selected box in the frame's pixels, once it has been dragged or resized.
  constructor(editor, view, onEdit) {
    [this.#editor, this.#view] = [editor, view];
    this.#stage = new Konva.Stage({ container: editor.part("canvas"), width: 1, height: 1 });
    // One shape paints every box at rest, which keeps hundreds of them quick to pan.
    this.#boxes = new Konva.Layer({ listening: false }).add(new Konva.Shape({ sceneFunc: (pen) => this.#paintAll(pen) }));
    this.#active = new Konva.Rect({ draggable: true, dragDistance: 3, dragBoundFunc: (corner) => this.#kept(corner) });
    const isTouch = matchMedia("(pointer: coarse)").matches;
    this.#handles = new Konva.Transformer({
      nodes: [this.#active],
      rotateEnabled: false,
      flipEnabled: false,
      keepRatio: false,
      shiftBehavior: "none",
      ignoreStroke: true,
      borderStrokeWidth: 2,
      anchorSize: isTouch ? 14 : 9,
      anchorCornerRadius: 2,
      anchorStyleFunc: (anchor) => anchor.hitStrokeWidth(isTouch ? 16 : 4),
      anchorDragBoundFunc: (_, point) => view.clamped(point),
      boundBoxFunc: (old, box) => (Math.min(box.width, box.height) < 2 ? old : box),
    });
    this.#sketch = new Konva.Rect({ listening: false, visible: false, strokeWidth: 2 });
    this.#guides = ["#fff9", "#0009"].map((stroke, at) => new Konva.Line({ stroke, strokeWidth: 1, dash: [4, 4], dashOffset: 4 * at, listening: false }));
    this.#live = new Konva.Layer().add(...this.#guides, this.#sketch, this.#active, this.#handles);
    this.#stage.add(this.#boxes, this.#live);
    this.#active.on("dragend transformend", () => onEdit(this.#active.getClientRect({ skipStroke: true })));
    this.#active.on("mouseenter mouseleave", ({ type }) => (this.#stage.content.style.cursor = type === "mouseenter" ? "move" : ""));
  }

  draw() {
    const { selected, input } = this.#editor;
    const { x, y } = this.#view.middle;
    if (this.#stage.width() !== 2 * x || this.#stage.height() !== 2 * y) this.#stage.size({ width: 2 * x, height: 2 * y });
    const isEditing = Boolean(selected && input && this.#view.width);
    for (const node of [this.#active, this.#handles]) node.visible(isEditing);
    if (isEditing && !this.isBusy) {
      const colour = this.#editor.colour(selected.label);
      this.#active.setAttrs({ ...this.#view.toFrame(selected), scaleX: 1, scaleY: 1, fill: colour, opacity: 0.25 });
      this.#handles.setAttrs({ borderStroke: colour, anchorStroke: colour }).forceUpdate();
    }
    if (isEditing) this.guide(null);
    else this.#stage.content.style.cursor = "";
    this.#boxes.batchDraw();
    // A press may come before the next frame, and must find the handles where they now are.
    this.#live.draw();
  }

  get isBusy() {
    return this.#active.isDragging() || this.#handles.isTransforming();
  }

  // Whether a press at this point is Konva's to follow, since it is on the selected box.
  grabs(point) {
    return Boolean(this.#live.getIntersection(point));
  }

  allowGrabs(isAllowed) {
    this.#live.listening(isAllowed);
    this.#live.draw();
  }

  letGo() {
    this.#active.stopDrag();
    this.#handles.stopTransform();
  }

  // Show the box that is being drawn, or none.
  sketch(box) {
    this.#sketch.setAttrs({ ...box, visible: Boolean(box), stroke: this.#editor.colour(this.#editor.label) });
  }

  // Show a cross through the pointer, which helps to find the corner of something round.
  guide(point) {
    const { x, y } = point ? { x: Math.floor(point.x) + 0.5, y: Math.floor(point.y) + 0.5 } : { x: -9, y: -9 };
    const [right, bottom] = [this.#stage.width() + 9, this.#stage.height() + 9];
    for (const line of this.#guides) line.points([-9, y, right, y, right, -9, x, -9, x, bottom]);
  }

  destroy() {
    this.#stage.destroy();
  }

  // Keep a box that is being moved on the picture.
  #kept(corner) {
    const { width, height } = this.#active.size();
    const far = this.#view.clamped({ x: corner.x + width, y: corner.y + height });
    return this.#view.clamped({ x: far.x - width, y: far.y - height });
  }

  #paintAll(pen) {
    const editor = this.#editor;
    if (!this.#view.width) return;
    const inView = (regions) => regions.filter((region) => this.#view.shows(region));
    const lineOf = (region, usual) => (region === editor.selected || region === editor.pointed ? 4 : usual);
    for (const layer of editor.layers.filter((one) => one.isShown && (editor.spotlight ?? one) === one)) {
      for (const region of inView(layer.regions)) this.#paintBox(pen, region, { line: lineOf(region, editor.spotlight ? 2.5 : 1.5), dash: [5, 3] });
    }
    const own = inView(editor.regions);
    for (const region of own) {
      const dash = { missed: [8, 5], wrong: [2, 3] }[region.verdict];
      if (region !== editor.selected || !editor.input) this.#paintBox(pen, region, { line: lineOf(region, 2), dash, fill: dash ? 0 : 0.12 });
    }
    pen.font = BoxCanvas.#FONT;
    for (const region of own) this.#paintCaption(pen, region, own.length <= BoxCanvas.#MOST_CAPTIONS || region === editor.selected);
  }

  #paintBox(pen, region, { line, dash = [], fill = 0 }) {
    const { x, y, width, height } = this.#view.toFrame(region);
    const colour = this.#editor.colour(region.label);
    Object.assign(pen, { globalAlpha: fill, fillStyle: colour });
    if (fill) pen.fillRect(x, y, width, height);
    // A pale line under the coloured one shows on a dark picture.
    pen.setLineDash([]);
    Object.assign(pen, { globalAlpha: 0.7, strokeStyle: "#fff", lineWidth: line + 1.5 });
    pen.strokeRect(x, y, width, height);
    pen.setLineDash(dash);
    Object.assign(pen, { globalAlpha: 1, strokeStyle: colour, lineWidth: line });
    pen.strokeRect(x, y, width, height);
  }

  #paintCaption(pen, region, isWanted) {
    const box = this.#view.toFrame(region);
    if (!isWanted && box.width < 20) return;
    const caption = this.#editor.caption(region);
    const width = pen.measureText(caption).width + 8;
    if (!isWanted && width > box.width) return;
    const x = Math.max(Math.min(box.x - 1, this.#stage.width() - width), 0);
    // A wrong box often lies on a missed one, so its caption goes below.
    const y = region.verdict === "wrong" ? Math.min(box.y + box.height, this.#stage.height() - 15) : Math.max(box.y - 15, 0);
    pen.fillStyle = this.#editor.colour(region.label);
    pen.fillRect(x, y, width, 15);
    pen.fillStyle = "#fff";
    pen.fillText(caption, x + 4, y + 11);
  }
}
