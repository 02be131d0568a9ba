// On a page that turns a worker away, says that this browser still has answers of the project that are not saved.
"use strict";

document.getElementById("unsent").hidden = !new Store("answer")
  .all()
  .some(({ url, refusal }) => !refusal && url.startsWith(location.pathname));
