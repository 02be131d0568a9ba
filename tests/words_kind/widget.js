"use strict";

document.addEventListener("cq:begin", ({ target }) => target.querySelector("[data-words]")?.focus());
