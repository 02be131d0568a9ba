// Lets a worker fill in a form from the keyboard. One question at a time has the keys. Enter goes on
// to the next question, and on the last one it sends the form.
//
// This script knows no kind of question. Each kind's widget.js is loaded before it, so a widget's
// listeners run first. A widget hears "cq:begin" from a form that was just shown or refilled, and
// calls `finishQuestion` once its answer is complete.
"use strict";

const questionsOf = (form) => [...form.querySelectorAll("fieldset:not([hidden])")];
const inputsOf = (question) => [...question.querySelectorAll("[name]")];

const isAnswered = (question) =>
  inputsOf(question).some((input) => (input.matches("[data-key]") ? input.checked : input.value.trim()));
const problemOf = (question) => question.querySelector(".cq-problem");

function giveKeys(question) {
  for (const other of question.form.querySelectorAll("fieldset")) {
    other.classList.toggle("cq-current", other === question);
    for (const input of other.querySelectorAll("[data-key]")) {
      if (other === question && input.dataset.key) input.setAttribute("aria-keyshortcuts", input.dataset.key);
      else input.removeAttribute("aria-keyshortcuts");
    }
  }
}

function goTo(question, { scroll = true } = {}) {
  giveKeys(question);
  if (question.closest("[data-preview]") && !question.form.contains(document.activeElement)) return;
  // On a phone, focus in a text would bring up a keyboard that nobody asked for.
  const typed = !matchMedia("(pointer: coarse)").matches && question.querySelector("textarea, [type=number]");
  (typed || question).focus({ preventScroll: true });
  if (scroll) question.scrollIntoView({ block: "nearest" });
}

// A question that is hidden is disabled too, so its answer is kept but not sent.
function showWhatApplies(form) {
  for (const question of form.querySelectorAll("[data-after]")) {
    const given = new FormData(form).getAll(question.dataset.after);
    question.hidden = question.disabled = !JSON.parse(question.dataset.answers).some((answer) => given.includes(answer));
  }
}

function step(question, by) {
  const all = questionsOf(question.form);
  const next = all[all.indexOf(question) + by];
  if (next) goTo(next);
  return Boolean(next);
}

const sendForm = (form) => form.querySelector(".cq-send").click();

// Goes on to the next question. A form of only one question is sent at once.
function finishQuestion(question) {
  if (question.form.querySelectorAll("fieldset").length === 1) sendForm(question.form);
  else if (!step(question, 1)) goTo(question);
}

function begin(form) {
  form.dataset.begun = "yes";
  showWhatApplies(form);
  form.dispatchEvent(new Event("cq:begin", { bubbles: true }));
  const all = questionsOf(form);
  const faulty = all.find((question) => problemOf(question).textContent);
  const isOpen = (question) => "required" in question.dataset && !isAnswered(question);
  goTo(faulty ?? all.find(isOpen) ?? all[0], { scroll: Boolean(faulty) });
}

function beginNewForms() {
  document.querySelectorAll(".cq-answers:not([data-begun])").forEach(begin);
}

const questionAt = (event) => event.target.closest?.(".cq-answers fieldset");

document.addEventListener("focusin", (event) => questionAt(event) && giveKeys(questionAt(event)));

document.addEventListener("input", (event) => {
  const question = questionAt(event);
  if (!question) return;
  problemOf(question).textContent = "";
  showWhatApplies(question.form);
});

document.addEventListener(
  "keydown",
  (event) => {
    const question = questionAt(event) ?? document.querySelector(".cq-answers .cq-current");
    const elsewhere = !questionAt(event) && event.target.closest("a, button, summary, input, textarea, select");
    if (!question || elsewhere || event.isComposing) return;
    const inText = event.target.matches("textarea");
    const typing = inText || event.target.matches("[type=number]");
    if (event.key === "Enter") {
      if (event.target.matches("button, summary") && !event.ctrlKey && !event.metaKey) return;
      if (inText && (event.shiftKey || matchMedia("(pointer: coarse)").matches)) return;
      if (!event.repeat && (event.ctrlKey || event.metaKey || !step(question, 1))) sendForm(question.form);
    } else if (event.key === "Backspace" && !(typing && (event.target.value || event.repeat))) {
      step(question, -1);
    } else if (event.key === "Escape" && typing) {
      question.focus();
    } else return;
    event.preventDefault();
  },
  true,
);

document.addEventListener(
  "submit",
  (event) => {
    const form = event.target;
    if (!event.submitter?.matches(".cq-send")) return;
    const missing = questionsOf(form).filter((question) => "required" in question.dataset && !isAnswered(question));
    for (const question of missing) problemOf(question).textContent = form.dataset.missing;
    if (!missing.length) return;
    event.preventDefault();
    event.stopPropagation();
    goTo(missing[0]);
  },
  true,
);

new MutationObserver(beginNewForms).observe(document.body, { childList: true, subtree: true });
beginNewForms();
