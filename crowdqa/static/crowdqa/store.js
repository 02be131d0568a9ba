// What a browser keeps for workers between page loads: their unsent answers and half-filled forms.
//
// Each record has a key of its own in localStorage. Tabs therefore share the records without a
// lock, and none of them ever writes a list that another tab has changed in the meantime.
"use strict";

const KEPT_MS = 30 * 24 * 3600 * 1000;

class Store {
  #prefix;
  // The records that localStorage would not take, because it is full or switched off.
  #inMemory = new Map();

  constructor(kind) {
    this.#prefix = `crowdqa:${kind}:`;
  }

  // Whether closing the tab would lose a record.
  get isVolatile() {
    return this.#inMemory.size > 0;
  }

  get(id) {
    return this.#inMemory.get(id) ?? withStorage((storage) => JSON.parse(storage.getItem(this.#prefix + id)));
  }

  // Return every record, the oldest first.
  all() {
    const keys = withStorage(Object.keys)?.filter((key) => key.startsWith(this.#prefix)) ?? [];
    const ids = new Set([...keys.map((key) => key.slice(this.#prefix.length)), ...this.#inMemory.keys()]);
    return [...ids].flatMap((id) => this.get(id) ?? []).sort((one, other) => one.at - other.at);
  }

  // A record has an `id`, and `at` is the time that it was made.
  put(record) {
    const isStored = withStorage((storage) => {
      storage.setItem(this.#prefix + record.id, JSON.stringify(record));
      return true;
    });
    if (isStored) this.#inMemory.delete(record.id);
    else this.#inMemory.set(record.id, record);
  }

  remove(id) {
    this.#inMemory.delete(id);
    withStorage((storage) => storage.removeItem(this.#prefix + id));
  }

  // Forget the records that are over 30 days old and pass the test.
  removeOld(mayGo = () => true) {
    for (const record of this.all()) if (Date.now() - record.at > KEPT_MS && mayGo(record)) this.remove(record.id);
  }

  onChangeInOtherTab(listener) {
    addEventListener("storage", ({ key }) => (key === null || key.startsWith(this.#prefix)) && listener());
  }
}

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
