// Where a text's characters and words begin and end.
//
// The site counts code points, and the browser counts UTF-16 units, of which an emoji has two or
// more. Every method takes and returns units, except the two that convert.
"use strict";

class Words {
  // These scripts have no spaces between words, so a selection in them is taken as it was made.
  static #UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]`;
  // A word has letters and digits with their accents and joiners, and the point within a number.
  // An apostrophe or a hyphen ends it, so that "Ann" can be marked in "Ann's".
  static #LETTER = String.raw`(?:(?!${Words.#UNSPACED})[\p{L}\p{N}][\p{M}\u200c\u200d\u00ad]*|(?<=\p{N})[.,](?=\p{N}))`;
  static #AFTER = new RegExp(`${Words.#LETTER}*`, "uy");
  static #BEFORE = new RegExp(`(?<=(${Words.#LETTER}*))`, "uy");
  static #IS_UNSPACED = new RegExp(`^${Words.#UNSPACED}`, "u");

  #text;
  #characters;
  #unitOf;
  #pointOf;

  constructor(text) {
    this.#text = text;
    this.#characters = new Intl.Segmenter(undefined, { granularity: "grapheme" }).segment(text);
    [this.#unitOf, this.#pointOf] = [[0], [0]];
    for (const point of text) {
      for (let unit = 0; unit < point.length; unit++) this.#pointOf.push(this.#unitOf.length);
      this.#unitOf.push(this.#pointOf.length - 1);
    }
  }

  toUnits({ start, end }) {
    return { start: this.#unitOf[start] ?? this.#text.length, end: this.#unitOf[end] ?? this.#text.length };
  }

  toPoints({ start, end }) {
    return { start: this.#pointOf[start], end: this.#pointOf[end] };
  }

  // Return what lies between two places, in whole characters or words, and without white space at
  // its ends. Return null if that leaves nothing.
  snap(one, other, toWords) {
    const picked = this.#text.slice(Math.min(one, other), Math.max(one, other));
    if (!picked.trim()) return null;
    const first = this.#character(Math.max(one, other) - picked.trimStart().length);
    const last = this.#character(Math.min(one, other) + picked.trimEnd().length - 1);
    return toWords ? { start: this.#grown(first).start, end: this.#grown(last).end } : { start: first.start, end: last.end };
  }

  // Return the word that has this unit, or null if it is white space. The browser's dictionary
  // finds the words of a script without spaces.
  wordAt(unit) {
    const found = unit < 0 ? null : this.snap(unit, unit + 1, true);
    if (!found || !Words.#IS_UNSPACED.test(this.#text.slice(found.start, found.end))) return found;
    const { index, segment } = new Intl.Segmenter(undefined, { granularity: "word" }).segment(this.#text).containing(unit);
    return { start: index, end: index + segment.length };
  }

  // Return the first word or character after a place, or before it if `by` is negative.
  step(from, by, toWords) {
    for (let unit = by > 0 ? from : from - 1; unit >= 0 && unit < this.#text.length; unit += by) {
      const found = this.snap(unit, unit + 1, toWords);
      if (found) return found;
    }
    return null;
  }

  // A character is what a reader sees as one, such as a letter with its accents, or a flag.
  #character(unit) {
    const { index, segment } = this.#characters.containing(unit);
    return { start: index, end: index + segment.length };
  }

  #grown(character) {
    Words.#AFTER.lastIndex = Words.#BEFORE.lastIndex = character.start;
    const [after] = Words.#AFTER.exec(this.#text);
    if (!after) return character;
    const [, before] = Words.#BEFORE.exec(this.#text);
    return { start: character.start - before.length, end: this.#character(character.start + after.length - 1).end };
  }
}
