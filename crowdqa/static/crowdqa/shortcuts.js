// Adds keyboard shortcuts and zoom wherever a task is shown. Each control
// names its own key in aria-keyshortcuts, so this script needs no list of keys.
"use strict";

const TYPED_IN = "input:not([type=radio], [type=checkbox]), textarea, select";

function trigger(target) {
  if (target.matches("audio, video")) return target.paused ? target.play() : target.pause();
  if (target.matches(TYPED_IN)) return target.focus();
  target.click();
  if (target.matches("summary") && target.parentElement.open) {
    target.parentElement.scrollIntoView({ block: "nearest" });
    target.parentElement.querySelector("input:not([type=hidden])")?.focus();
  }
}

function whileTyping(event, field) {
  if (event.key !== "Escape") return;
  field.closest("details")?.removeAttribute("open");
  field.blur();
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.repeat || event.isComposing || event.ctrlKey || event.metaKey || event.altKey || !event.key) return;
  if (event.target.closest(`${TYPED_IN}, [data-own-keys]`)) return whileTyping(event, event.target);
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
  // Where a keyboard's own letters or digits are not Latin, the place of the key counts.
  const place = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
  const key = place && !/^[a-z0-9/]$/i.test(event.key) && !event.shiftKey ? place : event.key;
  const target = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key.toLowerCase())}" i]`);
  if (target) {
    event.preventDefault();
    trigger(target);
  }
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-zoom]");
  if (!link) return;
  event.preventDefault();
  const frame = link.parentElement;
  const before = link.firstElementChild.getBoundingClientRect();
  // A click zooms in on the point that was clicked, and a key zooms in on the middle.
  const x = event.detail ? (event.clientX - before.left) / before.width : 0.5;
  const y = event.detail ? (event.clientY - before.top) / before.height : 0.5;
  frame.classList.toggle("cq-zoomed");
  link.focus({ preventScroll: true });
  const [after, view] = [link.getBoundingClientRect(), frame.getBoundingClientRect()];
  frame.scrollBy(
    after.left + x * after.width - (view.left + view.width / 2),
    after.top + y * after.height - (view.top + view.height / 2),
  );
});
