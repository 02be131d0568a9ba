// Keeps what a worker has filled in on a form, until the site has saved the answer.
//
// An answer that points into the task's text or picture names that in its input's data-about. It
// is given back only while the name is the same.
"use strict";

class Drafts {
  #store = new Store("draft");
  #workers;

  // `workers` has the worker's id, and then the ids of those who were merged into them.
  constructor(workers) {
    this.#workers = workers;
    this.#store.removeOld();
  }

  save(form) {
    const given = draftInputs(form).filter((input) => (isTicked(input) ? input.checked : input.value));
    this.#store.put({
      id: this.#ids(form.getAttribute("action"))[0],
      at: Date.now(),
      replaces: form.elements.replaces?.value,
      assisted: Boolean(form.elements.assisted),
      values: given.map(({ name, value }) => [name, value]),
      about: Object.fromEntries(draftInputs(form).map(({ name, dataset }) => [name, dataset.about])),
    });
  }

  // Fill the form in, and return whether it had a draft. Questions and choices that are gone are left out.
  restore(form) {
    const [draft] = this.#ids(form.getAttribute("action")).flatMap((id) => this.#store.get(id) ?? []);
    // If the saved answer has changed since, perhaps on another device, that answer is the newer one.
    if (!draft || draft.replaces !== form.elements.replaces?.value) return false;
    const values = new URLSearchParams(draft.values);
    for (const input of draftInputs(form)) {
      if (draft.about?.[input.name] !== input.dataset.about) continue;
      if (isTicked(input)) input.checked = values.getAll(input.name).includes(input.value);
      else input.value = values.get(input.name) ?? "";
    }
    // The draft may hold what a model suggested, even if the page no longer suggests it.
    if (draft.assisted && !form.elements.assisted) {
      form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "assisted", value: "1" }));
    }
    return true;
  }

  discard(url) {
    for (const id of this.#ids(url)) this.#store.remove(id);
  }

  // The project's slug is left out, since it can change.
  #ids(url) {
    return this.#workers.map((worker) => `${worker}:${url.match(/(?:practice\/)?\d+\/$/)}`);
  }
}

const draftInputs = (form) => [...form.querySelectorAll("fieldset [name]")];
const isTicked = (input) => input.matches("[type=radio], [type=checkbox]");
