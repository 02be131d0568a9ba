// The Export page: load each linked picture, and tell the site its size as a browser shows it.
"use strict";

const measuring = document.getElementById("measure");

function sizeOf(url) {
  return new Promise((resolve) => {
    const picture = Object.assign(new Image(), { referrerPolicy: "no-referrer" });
    picture.onload = () => resolve(picture.naturalWidth ? [picture.naturalWidth, picture.naturalHeight] : null);
    picture.onerror = () => resolve(null);
    picture.src = url;
  });
}

async function send(measured) {
  const body = new FormData(measuring);
  body.set("measured", JSON.stringify(measured));
  const response = await fetch(measuring.action, { method: "POST", body });
  if (!response.ok) throw new Error(`The site answered ${response.status}.`);
  return response.json();
}

measuring.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [button, output] = measuring.querySelectorAll("[type=submit], output");
  const failed = [];
  let done = 0;
  button.disabled = true;
  try {
    for (let next = await send({}); next.urls.length; ) {
      const found = await Promise.all(next.urls.map(async (url) => [url, await sizeOf(url)]));
      const sizes = found.filter(([url, size]) => size || !failed.push(url));
      next = await send({ after: next.after, sizes: Object.fromEntries(sizes) });
      output.textContent = `${(done += sizes.length)} so far.`;
    }
    const missing = failed.length ? ` ${failed.length} could not be loaded, such as ${failed[0]}` : "";
    output.textContent = `Measured: ${done}.${missing}`;
  } catch (error) {
    output.textContent = `It stopped after ${done}. ${error.message} Press the button to go on.`;
  }
  button.disabled = false;
});
