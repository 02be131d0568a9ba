// The labelling screen: it puts answers in the outbox, and shows each task without a page load.
//
// Each screen comes with the task after it, which is shown the moment that this one is answered.
// The site leases that task when the answer arrives. If it can't, its reply replaces the task.
"use strict";

const UNDO = 'a[aria-keyshortcuts="u"]';
// These forms go through the outbox. Others, such as the one that starts a test, must not be sent on a later day.
const ANSWERS = "#answer, #flag, #unloaded";
// Nobody reads a task and answers it this quickly, so such a press was meant for the task before.
const UNSEEN_MS = 400;
// A tab leaves another tab's answer alone for this long, since that tab is most likely sending it.
const TAKE_OVER_MS = 3000;

const screen = document.getElementById("screen");
const workers = screen.dataset.workers.split(" ");
const card = () => screen.querySelector("[data-focus]");
const site = new Site({
  sessionUrl: screen.dataset.session,
  csrf: screen.dataset.csrf,
  headers: () => ({ "Crowdqa-Worker": workers[0], "Crowdqa-Showing": showing() }),
});
const outbox = new Outbox(site, workers);
const drafts = new Drafts(workers);

// Where the next screen will come from: the reply to { answerId }, or a request { url, body }.
let next = null;
let busy = false;
// Whether the card on show is done with, and waits for the site's reply.
let spent = false;
let undoWanted = false;
let shownAt = 0;
let settling, poll, takeOver;

// Return the fingerprint of the task on screen (`edition` in submissions.py), or "" once it is answered.
// The site does not send that task again unless it was edited, so the worker's draft stays as it is.
const showing = () => (spent ? "" : (card().dataset.edition ?? ""));

function show(section) {
  card().replaceWith(section);
  section.focus({ preventScroll: true });
  if (screen.getBoundingClientRect().top < 0) scrollTo(0, 0);
  shownAt = performance.now();
  spent = false;
  screen.classList.add("settling");
  clearTimeout(settling);
  settling = setTimeout(() => screen.classList.remove("settling"), UNSEEN_MS);
  restoreDraft();
}

function restoreDraft() {
  const form = card().querySelector(".cq-answers");
  if (form && drafts.restore(form)) begin(form);
}

function showAhead() {
  const ahead = screen.querySelector(":scope > template");
  spent = true;
  if (!ahead) return;
  show(document.importNode(ahead.content.firstElementChild, true));
  const [answer, flag] = ["#answer", "#flag"].map((id) => screen.querySelector(id));
  flag.reset();
  flag.setAttribute("action", answer.getAttribute("action"));
  flag.elements.edition.value = answer.elements.edition.value;
  flag.closest("details").open = false;
  screen.querySelector(".sent")?.classList.remove("sent");
  ahead.remove();
}

// Find the control that has taken this one's place on a screen that was drawn again.
function counterpart(control) {
  const name = (one) => one.getAttribute("href") ?? one.textContent;
  if (control.isConnected) return control;
  return [...screen.querySelectorAll(control.localName)].find((one) => name(one) === name(control));
}

function isSameCard(present, fresh) {
  if (showing()) return showing() === fresh.dataset.edition;
  return !spent && present.matches(".notice") && present.textContent === fresh.textContent;
}

// Put the site's reply on the screen. Return false if it takes a whole page.
function draw({ outcome, page }, { isListed }) {
  // New instructions are outside the screen.
  if (!outcome || page.querySelector("[data-version]").dataset.version !== screen.dataset.guidelines) return false;
  if (isListed) page.querySelector("[data-reason]")?.remove();
  const [present, fresh] = [card(), page.querySelector("[data-focus]")];
  // The card stays in place, so that typing, focus and a playing sound go on.
  const stays = isSameCard(present, fresh);
  const nodes = [...page.childNodes];
  const flagging = stays && screen.querySelector("details[open]:has(#flag)");
  const itsPlace = flagging && nodes.findIndex((node) => node.querySelector?.("#flag"));
  if (flagging) nodes[itsPlace] = flagging;
  const browsing = stays && screen.querySelector("details[open] > .history");
  const focused = document.activeElement;
  for (const node of [...screen.childNodes]) if (node !== present) node.remove();
  present.before(...nodes.slice(0, nodes.indexOf(fresh)));
  present.after(...nodes.slice(nodes.indexOf(fresh) + 1));
  if (!stays) show(fresh);
  if (browsing) screen.querySelector("details:has(.history)")?.setAttribute("open", "");
  if (stays && focused !== document.activeElement) counterpart(focused)?.focus({ preventScroll: true });
  return true;
}

// Send all that is in the outbox, and then draw the next screen if one is due.
async function catchUp(step = next) {
  next = step;
  if (busy) return;
  busy = true;
  screen.ariaBusy = "true";
  while (next || outbox.waiting.length) {
    const replies = await outbox.flush();
    const due = next;
    if (!due) continue;
    // If another tab sent the answer, the reply went there.
    const own = replies.get(due.answerId);
    const isWanted = () => next === due && site.trouble.kind !== "shut-out";
    const reply = own?.outcome ? own : await site.send(due.url ? due : { url: screen.dataset.work }, isWanted);
    if (next !== due) continue;
    next = null;
    // Unless the worker waits for this reply, a failure leaves them the task that they have.
    if (!reply.outcome && showing()) continue;
    if (!draw(reply, { isListed: reply === own && own.outcome === "refused" })) return location.assign(screen.dataset.work);
  }
  busy = false;
  screen.ariaBusy = null;
  pollLater();
  if (undoWanted) screen.querySelector(UNDO)?.click();
  undoWanted = false;
}

function leaveFor(request) {
  spent = true;
  catchUp(request);
}

const refresh = () => catchUp({ url: screen.dataset.work });

function pollLater() {
  clearTimeout(poll);
  const link = screen.querySelector("[data-poll]");
  if (link) poll = setTimeout(pollNow, 1000 * link.dataset.poll);
}

// A hidden tab does not ask, since it would be given a task that nobody is looking at.
function pollNow() {
  if (busy || document.hidden || !screen.querySelector("[data-poll]")) return;
  if (screen.querySelector("details[open]")) pollLater();
  else refresh();
}

document.addEventListener("visibilitychange", pollNow);

// Whether this click or key would answer, or pass over, something that the worker can't have seen yet.
function isTooEarly({ type, key, target }) {
  const isAnswer = type === "click" ? target.closest("#answer") : key === "Enter" && !target.closest("a, summary");
  if (isAnswer && card().querySelector("img.subject")?.complete === false) return true;
  return screen.matches(".settling") && (isAnswer || (type === "click" && target.closest(".cq-end, .primary")));
}

for (const type of ["click", "keydown"]) {
  addEventListener(
    type,
    (event) => {
      if (!isTooEarly(event)) return;
      event.preventDefault();
      event.stopPropagation();
    },
    true,
  );
}

screen.addEventListener("submit", (event) => {
  event.preventDefault();
  if (spent) return;
  const { target: form, submitter } = event;
  submitter?.classList.add("sent");
  const fields = new URLSearchParams(new FormData(form, submitter));
  fields.delete("csrfmiddlewaretoken");
  // The site times a task from its lease, which is late if an earlier answer is still on its way.
  if (next?.answerId) fields.set("milliseconds", Math.round(performance.now() - shownAt));
  const request = { url: form.getAttribute("action"), body: fields.toString() };
  if (!form.matches(ANSWERS)) return leaveFor(request);
  const answerId = outbox.add({ ...request, ...describeAnswer(card(), form, submitter) });
  undoWanted = false;
  showAhead();
  catchUp({ answerId });
});

screen.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-swap]");
  // The second click of a slow double click would land on the next task too.
  if (link || (event.detail > 1 && event.target.closest("button"))) event.preventDefault();
  // Until the last answer has arrived, Undo still names the one before it.
  if (link?.matches(UNDO) && next?.answerId) undoWanted = true;
  else if (link && !spent) {
    if (link.matches("[data-discard]")) drafts.discard(screen.querySelector("#answer").getAttribute("action"));
    leaveFor({ url: link.href });
  }
});

// These listeners come after those of form.js, which may untick an answer.
for (const type of ["input", "click"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.matches(".cq-answers :is(input, textarea)") && target.isConnected) drafts.save(target.form);
  });
}

// A skip may be a slip of the finger, so Undo brings the task back with its draft.
outbox.addEventListener("saved", ({ detail }) => new URLSearchParams(detail.body).has("skip") || drafts.discard(detail.url));

outbox.addEventListener("change", () => {
  clearTimeout(takeOver);
  if (outbox.waiting.length) takeOver = setTimeout(() => catchUp(), TAKE_OVER_MS);
});

addEventListener("beforeunload", (event) => outbox.isVolatile && event.preventDefault());

// The site keeps the time. This only shows it, and asks for the result when it is up.
setInterval(() => {
  const clock = screen.querySelector("[data-seconds]");
  if (!clock) return;
  clock.endsAt ??= Date.now() + 1000 * clock.dataset.seconds;
  const left = Math.max(Math.ceil((clock.endsAt - Date.now()) / 1000), 0);
  clock.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  if (!left && !busy) leaveFor({ url: clock.dataset.then });
}, 250);

const notices = document.getElementById("outbox");
keepNoticesUpToDate(notices, outbox, site);
notices.addEventListener("click", ({ target }) => target.matches("[data-again]") && (busy || refresh()));

// The last release kept a project's unsent answers in one list.
withStorage((storage) => {
  const key = `crowdqa-unsent-${screen.dataset.project}`;
  for (const { url, body } of [JSON.parse(storage.getItem(key)) ?? []].flat()) {
    outbox.add({ url: new URL(url).pathname, body, said: new URLSearchParams(body).get("label") });
  }
  storage.removeItem(key);
});

restoreDraft();
// The page was drawn before the site had the waiting answers, so its task may be one of theirs.
if (outbox.waiting.length) leaveFor({ url: screen.dataset.work });
else if ("wantsAhead" in card().dataset) refresh();
else pollLater();
