// Paints spans over a text. Recogito's text annotator finds where each lies on the page, and keeps
// a spatial index of them. Measuring a span takes longer the longer the text is, so it is given only
// those that are in view or nearly so.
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
  #marks = [];
  // The id of each mark that has been measured.
  #ids = new Map();
  #count = 0;
  #range = new Range();
  #captions = [];

  constructor(text, layer) {
    [this.#text, this.#layer] = [text, layer];
    this.#store = RecogitoJS.createTextAnnotatorState(text, {}).store;
  }

  keep(marks) {
    this.#marks = marks;
  }

  // Make these the measured marks, and measure only those that are new.
  #index(marks) {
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

  // Forget where the marks are, since the lines have been broken in other places.
  forget() {
    this.#index([]);
  }

  // Return the rectangles of any stretch of the text, from the text's top left.
  rectsOf({ start, end }) {
    this.#range.setStart(this.#text.firstChild, start);
    this.#range.setEnd(this.#text.firstChild, end);
    const origin = this.#text.getBoundingClientRect();
    return [...this.#range.getClientRects()].map(({ x, y, width, height }) => new DOMRect(x - origin.x, y - origin.y, width, height));
  }

  // Return the first unit whose line reaches down to this height of the text.
  #unitAt(height) {
    let [low, high] = [0, this.#text.firstChild.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      // A line break may have no rectangle of its own, so the next few units stand in for it.
      const [rect] = this.rectsOf({ start: middle, end: Math.min(middle + 8, this.#text.firstChild.length) });
      if (rect?.bottom < height) low = middle + 1;
      else high = middle;
    }
    return low;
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
    const [from, to] = [this.#unitAt(top), this.#unitAt(bottom)];
    this.#index(this.#marks.filter(({ start, end }) => end > from && start < to));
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
    const carets = this.rectsOf({ start: mark[side], end: mark[side] });
    return carets.at(side === "start" ? -1 : 0) ?? this.rectsOf(mark).at(-1);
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
