// Zooms and pans a picture within its frame, and converts between the two.
//
// The picture's own pixels are those that the browser shows, so a photo's EXIF rotation is applied.
"use strict";

class PictureView {
  // The margin lets a box start at the picture's very edge.
  static #MARGIN = 12;
  static #MOST_ZOOM = 32;
  #frame;
  #picture;
  #onChange;
  scale = 1;
  x = 0;
  y = 0;
  // The scale as a multiple of the one at which the whole picture fits.
  zoom = 1;

  constructor(frame, picture, onChange) {
    [this.#frame, this.#picture, this.#onChange] = [frame, picture, onChange];
  }

  get width() {
    return this.#picture.naturalWidth;
  }

  get height() {
    return this.#picture.naturalHeight;
  }

  get middle() {
    return { x: this.#frame.clientWidth / 2, y: this.#frame.clientHeight / 2 };
  }

  // Return where a pointer is in the frame.
  pointOf({ clientX, clientY }) {
    const { left, top } = this.#frame.getBoundingClientRect();
    return { x: clientX - left - this.#frame.clientLeft, y: clientY - top - this.#frame.clientTop };
  }

  toPicture({ x, y }) {
    return { x: (x - this.x) / this.scale, y: (y - this.y) / this.scale };
  }

  toFrame({ x, y, width, height }) {
    const { scale } = this;
    return { x: x * scale + this.x, y: y * scale + this.y, width: width * scale, height: height * scale };
  }

  // Return the nearest point of the frame that is on the picture.
  clamped({ x, y }) {
    const { width, height } = this.toFrame({ x: 0, y: 0, width: this.width, height: this.height });
    return { x: Math.min(Math.max(x, this.x), this.x + width), y: Math.min(Math.max(y, this.y), this.y + height) };
  }

  // Zoom by a factor, and bring what was at the point `from` to the point `to`.
  move(factor = 1, from = this.middle, to = from) {
    const { clientWidth, clientHeight } = this.#frame;
    if (!this.width || !clientWidth) return;
    const held = this.toPicture(from);
    const margin = PictureView.#MARGIN;
    const fitting = Math.min((clientWidth - 2 * margin) / this.width, (clientHeight - 2 * margin) / this.height);
    this.zoom = Math.min(Math.max(this.zoom * factor, 1), PictureView.#MOST_ZOOM / Math.min(fitting, 1));
    this.scale = fitting * this.zoom;
    const placed = (offset, size, room) =>
      size + 2 * margin <= room ? (room - size) / 2 : Math.min(Math.max(offset, room - margin - size), margin);
    this.x = placed(to.x - held.x * this.scale, this.width * this.scale, clientWidth);
    this.y = placed(to.y - held.y * this.scale, this.height * this.scale, clientHeight);
    Object.assign(this.#picture.style, {
      transform: `translate(${this.x}px, ${this.y}px) scale(${this.scale})`,
      imageRendering: this.scale > 4 ? "pixelated" : "",
    });
    this.#frame.classList.toggle("cq-enlarged", this.zoom > 1);
    this.#onChange();
  }

  pan(x, y) {
    this.move(1, { x: 0, y: 0 }, { x, y });
  }

  // Bring a box to the middle, at a size that fills this share of the frame if one is given.
  centre(box, share) {
    const { x, y, width, height } = this.toFrame(box);
    const factor = share ? share * Math.min(this.#frame.clientWidth / width, this.#frame.clientHeight / height) : 1;
    this.move(factor, { x: x + width / 2, y: y + height / 2 }, this.middle);
  }

  // Whether any of a box is in the frame.
  shows(box) {
    const { x, y, width, height } = this.toFrame(box);
    return x + width > 0 && y + height > 0 && x < 2 * this.middle.x && y < 2 * this.middle.y;
  }
}
