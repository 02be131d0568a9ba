// Tells the worker which answers are not saved, and why. The words are in templates/crowdqa/outbox.html.
"use strict";

const EXCERPT_LENGTH = 80;

// Describe an answer in the words of the screen, for the list of those that were not saved.
function describeAnswer(card, form, submitter) {
  const words = (element) => element?.textContent.replace(/\s+/g, " ").trim() ?? "";
  const task = words(card.querySelector(".cq-text, .cq-rich, dd"));
  const inputs = form.querySelectorAll(":enabled:is(:checked, textarea, [type=number], input[data-said], #note)");
  const given = [...inputs].map((input) =>
    input.checked ? words(input.parentElement.querySelector("span") ?? input.parentElement) : (input.dataset.said ?? input.value.trim()),
  );
  const said = submitter?.name ? [submitter.dataset.said ?? submitter.value] : given;
  return {
    task: task.length > EXCERPT_LENGTH ? `${task.slice(0, EXCERPT_LENGTH)}…` : task,
    said: said.filter(Boolean).join(" · "),
  };
}

function fillIn(element, values) {
  for (const slot of element.querySelectorAll("[data-slot]")) slot.textContent = values[slot.dataset.slot] ?? "";
}

function showNotices(box, outbox, site) {
  const { waiting, refused, ofOthers } = outbox;
  const { trouble } = site;
  const holds = {
    [trouble?.kind]: true,
    trouble,
    waiting: waiting.length,
    volatile: outbox.isVolatile,
    others: ofOthers.some(({ url }) => url.startsWith(box.dataset.work)),
  };
  for (const part of box.querySelectorAll("[data-if]")) part.hidden = !holds[part.dataset.if];
  const banner = box.querySelector("[data-if=trouble]");
  // Writing the same words again would make a screen reader repeat them after every try.
  const values = { ...trouble, count: waiting.length };
  if (banner.dataset.values !== JSON.stringify(values)) fillIn(banner, values);
  banner.dataset.values = JSON.stringify(values);
  listRefused(box, refused);
}

function listRefused(box, refused) {
  const list = box.querySelector("#refused");
  const listed = new Map([...list.children].map((item) => [item.dataset.id, item]));
  for (const { id, task, said, refusal } of refused) {
    if (listed.delete(id)) continue;
    const item = box.querySelector("template").content.firstElementChild.cloneNode(true);
    item.dataset.id = id;
    for (const part of item.querySelectorAll(refusal.reason ? "[data-failed]" : "[data-refused]")) part.remove();
    fillIn(item, { task, said, ...refusal });
    list.append(item);
  }
  for (const item of listed.values()) item.remove();
}

function keepNoticesUpToDate(box, outbox, site) {
  for (const source of [outbox, site]) source.addEventListener("change", () => showNotices(box, outbox, site));
  box.addEventListener("click", ({ target }) => {
    const id = target.closest("[data-id]")?.dataset.id;
    if (target.matches("[data-dismiss]")) outbox.dismiss(id);
    if (target.matches("[data-again]")) outbox.sendAgain(id);
  });
  showNotices(box, outbox, site);
}
