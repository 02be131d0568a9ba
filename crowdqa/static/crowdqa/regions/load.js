// Starts an editor of spans or boxes in each <cq-regions> element, whenever one comes onto the page.
//
// The element lists the files that its editor needs, so a page without one fetches none of them.
"use strict";

{
  const RETRY_MS = 2000;
  const fetched = new Map();

  const fetchOnce = (url) => {
    if (fetched.has(url)) return fetched.get(url);
    const isStyle = new URL(url, location).pathname.endsWith(".css");
    const element = isStyle
      ? Object.assign(document.createElement("link"), { rel: "stylesheet", href: url })
      : Object.assign(document.createElement("script"), { src: url });
    const loaded = new Promise((onload, onerror) => document.head.append(Object.assign(element, { onload, onerror })));
    loaded.catch(() => fetched.delete(url) && element.remove());
    fetched.set(url, loaded);
    return loaded;
  };

  // The editor shows the task's text or picture itself, so the copy just above it is not needed.
  const hideCopy = (host) => {
    const copy = { text: "p.cq-text, div.cq-rich", picture: ".cq-picture, .cq-picture + .cq-hint" }[host.dataset.on];
    let around = host;
    while (around && !around.querySelector(copy)) around = around.parentElement;
    for (const element of around?.querySelectorAll(copy) ?? []) element.hidden = true;
  };

  // The task stays in view if it is needed for the questions before, or if this one may not be asked.
  const standsInForTask = (host) => !host.closest(".cq-answers fieldset:is([data-after], :nth-of-type(n + 3))");

  customElements.define(
    "cq-regions",
    class extends HTMLElement {
      editor = null;

      async connectedCallback() {
        if (standsInForTask(this)) hideCopy(this);
        try {
          await Promise.all(this.dataset.files.trim().split(/\s+/).map(fetchOnce));
        } catch {
          this.querySelector("[data-unloaded]").hidden = false;
          return setTimeout(() => this.isConnected && this.connectedCallback(), RETRY_MS);
        }
        this.querySelector("[data-unloaded]").hidden = true;
        if (this.isConnected) this.editor ??= new RegionEditor(this);
      }

      disconnectedCallback() {
        if (this.isConnected) return; // It was only moved.
        this.editor?.destroy();
        this.editor = null;
      }
    },
  );
}
