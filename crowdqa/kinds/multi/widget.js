// Check boxes, with one more for "None apply". That box has an empty value, and excludes every pick.
"use strict";

document.addEventListener("input", ({ target: box }) => {
  if (!box.matches(".cq-answers [data-any-of] :checked")) return;
  for (const other of inputsOf(box.closest("fieldset"))) {
    if (!other.value !== !box.value) other.checked = false;
  }
});
