// A slider beside a box for the number. Each follows the other, and only the box is sent.
"use strict";

{
  const showNumber = (slider) => {
    const [number, range] = slider.querySelectorAll("input");
    range.classList.toggle("cq-unset", !number.value);
    if (number.value) range.value = number.value;
  };

  document.addEventListener("cq:begin", ({ target: form }) => form.querySelectorAll(".cq-slider").forEach(showNumber));

  document.addEventListener("input", ({ target }) => {
    const slider = target.closest(".cq-answers .cq-slider");
    if (!slider) return;
    if (target.type === "range") slider.querySelector("[type=number]").value = target.value;
    showNumber(slider);
  });

  // A slider that is touched where it already stands fires no input event, and yet that is an answer.
  document.addEventListener("pointerup", ({ target }) => {
    if (target.matches?.(".cq-unset")) target.dispatchEvent(new Event("input", { bubbles: true }));
  });
}
