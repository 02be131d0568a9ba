// A worker's answers, from the moment that they are given until the site has stored them.
//
// An answer is always in one of three states:
//   waiting  It is kept here, and any of the worker's tabs may send it. The site ignores repeats.
//   saved    The site has said so, and the answer is removed.
//   refused  It is kept here with the site's reason, until the worker dismisses it or answers again.
"use strict";

class Outbox extends EventTarget {
  #store = new Store("answer");
  #site;
  #workers;

  // `workers` has the worker's id, and then the ids of those who were merged into them.
  constructor(site, workers) {
    super();
    [this.#site, this.#workers] = [site, workers];
    this.#store.removeOld((answer) => !this.#isOwn(answer));
    this.#store.onChangeInOtherTab(() => this.#changed());
  }

  get waiting() {
    return this.#store.all().filter((answer) => this.#isOwn(answer) && !answer.refusal);
  }

  get refused() {
    return this.#store.all().filter((answer) => this.#isOwn(answer) && answer.refusal);
  }

  // The answers of other people who use this browser. They wait for their own worker to come back.
  get ofOthers() {
    return this.#store.all().filter((answer) => !this.#isOwn(answer) && !answer.refusal);
  }

  get isVolatile() {
    return this.#store.isVolatile;
  }

  // Keep { url, body }, with `task` and `said` to describe it to the worker. Return its id.
  add(answer) {
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    // Answers stay in order even if the computer's clock is put back.
    const at = Math.max(Date.now(), ...this.#store.all().map((earlier) => earlier.at + 1));
    this.#store.put({ ...answer, id, at, worker: this.#workers[0] });
    this.#changed();
    return id;
  }

  // Send the waiting answers in order, until none is left. Return the site's replies by the answers' ids.
  async flush() {
    const replies = new Map();
    for (let answer; (answer = this.waiting[0]); ) {
      const isWaiting = () => this.waiting.some(({ id }) => id === answer.id);
      const reply = await this.#site.send(answer, isWaiting);
      replies.set(answer.id, reply);
      // Another tab may have sent it too, and have had its reply first.
      if (isWaiting() || reply.outcome === "accepted") this.#settle(answer, reply);
    }
    return replies;
  }

  sendAgain(id) {
    const answer = this.#store.get(id);
    if (answer) this.#store.put({ ...answer, refusal: null });
    this.#changed();
  }

  dismiss(id) {
    this.#store.remove(id);
    this.#changed();
  }

  #settle(answer, { outcome, reason, status }) {
    if (outcome === "accepted") {
      const mended = this.refused.filter(({ url, at }) => url === answer.url && at < answer.at);
      for (const { id } of [answer, ...mended]) this.#store.remove(id);
      this.dispatchEvent(new CustomEvent("saved", { detail: answer }));
    } else {
      this.#store.put({ ...answer, refusal: { reason, status } });
    }
    this.#changed();
  }

  #isOwn(answer) {
    return this.#workers.includes(answer.worker);
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
