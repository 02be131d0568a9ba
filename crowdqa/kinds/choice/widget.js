// A row of buttons, of which one is picked. Ratings, pairs and short scales use this widget too.
"use strict";

{
  // Arrow keys click radio buttons too, but they should only move among them.
  let arrowIsDown = false;
  document.addEventListener("keydown", (event) => (arrowIsDown = event.key.startsWith("Arrow")), true);
  document.addEventListener("keyup", () => (arrowIsDown = false));

  document.addEventListener("click", ({ target: input }) => {
    if (!input.matches(".cq-answers [data-one-of] input") || arrowIsDown) return;
    const question = input.closest("fieldset");
    // Picking an optional answer again takes it back.
    const again = input.dataset.picked && question.querySelector("legend small");
    for (const other of inputsOf(question)) other.dataset.picked = other === input && !again ? "yes" : "";
    if (again) input.checked = false;
    showWhatApplies(question.form);
    if (!again) finishQuestion(question);
  });
}
