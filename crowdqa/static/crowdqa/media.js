// A task whose picture, sound or video fails to load gets no label. It is flagged and passed over.
"use strict";

const RETRY_MS = 1000;
// A failure this long after a retry gets a retry of its own. In an old tab, a video's signed URL may have expired again.
const FRESH_MS = 600000;
// After this many failures in a row, the worker's network is the likelier cause, so the worker decides what to do.
const MOST_IN_A_ROW = 3;
let failedInARow = 0;

function mediaFailed(media) {
  const form = document.getElementById("unloaded");
  if (!form || !media.matches("#screen .subject")) return;
  for (const button of document.querySelectorAll("#answer button")) button.disabled = true;
  if (Date.now() - (media.dataset.retriedAt || 0) > FRESH_MS || !navigator.onLine) {
    media.dataset.retriedAt = navigator.onLine ? Date.now() : "";
    setTimeout(() => media.setAttribute("src", media.getAttribute("src")), RETRY_MS);
    return;
  }
  form.hidden = false;
  if (form.elements.flag && ++failedInARow <= MOST_IN_A_ROW) form.requestSubmit();
}

function mediaLoaded(media) {
  if (!media.matches?.("#screen .subject") || allMedia().some(hasFailed)) return;
  failedInARow = 0;
  for (const button of document.querySelectorAll("#answer button")) button.disabled = false;
}

const allMedia = () => [...document.querySelectorAll("#screen .subject")];
const hasFailed = (media) => (media.matches("img") ? media.complete && !media.naturalWidth : Boolean(media.error));

// These events don't bubble, so they are caught on their way down.
document.addEventListener("error", ({ target }) => mediaFailed(target), true);
for (const name of ["load", "loadedmetadata"]) document.addEventListener(name, ({ target }) => mediaLoaded(target), true);
allMedia().filter(hasFailed).forEach(mediaFailed);
