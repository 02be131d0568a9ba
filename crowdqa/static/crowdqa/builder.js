// The form builder: only the chosen kind's settings are shown.
"use strict";

const builder = document.getElementById("builder");

function showWhatFits() {
  for (const row of builder.querySelectorAll("[data-row]")) {
    const input = (name) => builder.elements[`${row.dataset.row}-${name}`];
    for (const setting of row.querySelectorAll("[data-kinds]")) {
      setting.parentElement.hidden = !setting.dataset.kinds.split(" ").includes(input("kind").value);
    }
    input("shown_if").parentElement.hidden = !input("after").value;
    for (const option of builder.querySelectorAll(`[name$=-after] [value="${row.dataset.row}"]`)) {
      option.textContent = input("name").value;
    }
  }
}

builder.addEventListener("input", () => {
  builder.dataset.unsaved = "";
  showWhatFits();
});
builder.addEventListener("submit", () => delete builder.dataset.unsaved);
addEventListener("beforeunload", (event) => "unsaved" in builder.dataset && event.preventDefault());

showWhatFits();
builder.querySelector("[data-go-on] [type=text]")?.focus();
