// Paints spans over a text. Recogito's text annotator finds where each lies on the page, and keeps
// a spatial index of them, so that only those in view are painted.
//
// A *mark* has a `start` and an `end` in UTF-16 units, and may be any object that never changes.
"use strict";

class Highlights {
  // In pixels: the height of a caption, the width of each of its letters, and one worker's underline.
  static CAPTION = 13;
  static LETTER = 6.3;
  static LANE = 4;
  #text;
  #layer;
  #store;
  #ids = new Map();
  #count = 0;
  #captions = [];

  constructor(text, layer) {
    [this.#text, this.#layer] = [text, layer];
    this.#store = RecogitoJS.createTextAnnotatorState(text, {}).store;
  }

  // Make these the marks, and measure only those that are new.
  keep(marks) {
    const wanted = new Set(marks);
    const gone = [...this.#ids].filter(([mark]) => !wanted.has(mark));
    if (gone.length) this.#store.bulkDeleteAnnotations(gone.map(([, id]) => id));
    for (const [mark] of gone) this.#ids.delete(mark);
    const added = marks.filter((mark) => !this.#ids.has(mark) && mark.start < mark.end);
    const annotations = added.map((mark) => {
      const id = String(++this.#count);
      this.#ids.set(mark, id);
      return { id, bodies: [], mark, target: { annotation: id, selector: [{ start: mark.start, end: mark.end }] } };
    });
    if (annotations.length) this.#store.bulkUpsertAnnotations(annotations);
  }

  // Measure every mark again, since the lines have been broken in other places.
  measure() {
    this.#store.recalculatePositions();
  }

  // Return a mark's rectangles, from the top left of the text.
  rectsOf(mark) {
    return this.#store.getAnnotationRects(this.#ids.get(mark));
  }

  // Return the marks at a point of the window. A caption's comes first, and then the smallest.
  at({ clientX, clientY }) {
    const { left, top } = this.#text.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top];
    const captioned = this.#captions.filter((one) => x >= one.x && x <= one.right && y >= one.y && y <= one.y + Highlights.CAPTION);
    return [...captioned, ...(this.#store.getAt(x, y, true) ?? [])].map(({ mark }) => mark);
  }

  // Paint the marks between two heights of the text. `look` gives a mark's { role, colour, caption,
  // verdict, lane, handles }, or null to leave it out.
  paint(top, bottom, look) {
    const found = this.#store.getIntersecting(-Infinity, top, Infinity, bottom);
    const [pieces, captions] = [[], []];
    for (const { annotation, rects } of found) {
      const { mark } = annotation;
      const style = look(mark);
      if (!style) continue;
      const piece = (role, box) => pieces.push(this.#piece(role, style, box)) && pieces.at(-1);
      for (const { x, y, width, height } of rects.filter((rect) => rect.bottom >= top && rect.top <= bottom)) {
        if (style.lane === undefined) piece(style.role, { x, y, width, height });
        else piece(style.role, { x, y: y + height + 2 + style.lane * Highlights.LANE, width });
      }
      if (style.caption) captions.push({ mark, style, x: rects[0].x, y: Math.round(rects[0].y) - Highlights.CAPTION });
      for (const side of style.handles ? ["start", "end"] : []) piece("handle", this.#edge(mark, side)).dataset.side = side;
    }
    this.#captions = this.#apart(captions);
    for (const { style, x, y } of this.#captions) {
      pieces.push(Object.assign(this.#piece("caption", style, { x, y }), { textContent: style.caption }));
    }
    this.#layer.replaceChildren(...pieces);
  }

  // Move the captions of each line along until none covers another, and back to within the text.
  #apart(captions) {
    captions.sort((one, other) => one.y - other.y || one.x - other.x);
    const width = (one) => 8 + Highlights.LETTER * Math.min(one.style.caption.length, 24);
    const isBeside = (one, other) => other && Math.abs(one.y - other.y) < Highlights.CAPTION;
    const room = this.#text.clientWidth;
    captions.forEach((one, at) => {
      if (isBeside(one, captions[at - 1])) one.x = Math.max(one.x, captions[at - 1].right);
      one.right = one.x + width(one);
    });
    for (let at = captions.length - 1; at >= 0; at--) {
      const one = captions[at];
      one.right = Math.max(Math.min(one.right, isBeside(one, captions[at + 1]) ? captions[at + 1].x : room), width(one));
      one.x = one.right - width(one);
    }
    return captions;
  }

  // The caret's place is right in either direction of writing, where a rectangle's side is not.
  #edge(mark, side) {
    const range = new Range();
    range.setStart(this.#text.firstChild, mark[side]);
    const carets = [...range.getClientRects()];
    const [caret, origin] = [side === "start" ? carets.at(-1) : carets[0], this.#text.getBoundingClientRect()];
    return caret ? { x: caret.x - origin.x, y: caret.y - origin.y, height: caret.height } : this.rectsOf(mark).at(-1);
  }

  #piece(role, { colour, verdict }, { x, y, width, height }) {
    const piece = document.createElement("span");
    piece.dataset.role = role;
    if (verdict) piece.dataset.verdict = verdict;
    Object.assign(piece.style, { left: `${x}px`, top: `${y}px`, width: width && `${width}px`, height: height && `${height}px` });
    piece.style.setProperty("--cq-label", colour);
    return piece;
  }
}
