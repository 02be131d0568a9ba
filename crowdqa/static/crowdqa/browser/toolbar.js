// The data browser's menus, the form that adds a condition, and the count of a large list.
"use strict";

if (byId("add-filter")) {
  const form = byId("add-filter").querySelector("form");
  const { add, test } = form.elements;
  const MOST_IN_A_MENU = 20;
  const PLACEHOLDERS = { share: "Such as 90%", number: "A number" };
  const openMenus = () => document.querySelectorAll(".cq-menu[open]");
  const optionsFor = (pairs) => pairs.map(([value, caption]) => new Option(caption, value));

  function showInput(tag, properties) {
    const [old, input] = [form.elements.value, document.createElement(tag)];
    const hadFocus = document.activeElement === old;
    old.replaceWith(Object.assign(input, { name: "value", ariaLabel: "Value", dir: "auto" }, properties));
    if (hadFocus) input.focus();
    return input;
  }

  async function suitSubject() {
    const [name, { input: shape, tests }] = [add.value, add.selectedOptions[0].dataset];
    test.replaceChildren(...optionsFor(JSON.parse(tests)));
    const isFree = shape === "text" || shape === "choice";
    const type = shape === "date" ? "date" : "text";
    const input = showInput("input", { type, required: !isFree, autocomplete: "off", placeholder: PLACEHOLDERS[shape] ?? "" });
    if (!isFree && shape !== "menu") return;
    form.ariaBusy = "true";
    const response = await fetch(`${form.dataset.values}?${new URLSearchParams({ name })}`).catch(() => null);
    const values = response?.ok && !response.redirected ? (await response.json()).values : [];
    if (!input.isConnected) return;
    form.ariaBusy = null;
    if (shape === "menu" || (shape === "choice" && values.length && values.length <= MOST_IN_A_MENU && !input.value)) {
      showInput("select").append(...optionsFor(shape === "menu" ? values : [...values, ["", "(no answer)"]]));
    } else {
      byId("suggested-values").replaceChildren(...values.map(([value]) => new Option(value)));
      input.setAttribute("list", "suggested-values");
    }
  }

  add.addEventListener("change", suitSubject);
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target.name !== "value" || !event.target.matches("select")) return;
    event.preventDefault();
    form.requestSubmit();
  });

  // This event doesn't bubble, so it is caught on its way down.
  document.addEventListener("toggle", ({ target: menu }) => {
    if (!menu.matches(".cq-menu[open]")) return;
    for (const other of openMenus()) other.open = other === menu;
    if (menu.contains(form) && !form.elements.value.value) suitSubject();
    menu.querySelector("select, [type=text]")?.focus();
  }, true);

  document.addEventListener("click", ({ target }) => {
    for (const menu of openMenus()) menu.open = menu.contains(target) || !target.isConnected;
  });

  document.addEventListener("keydown", (event) => {
    const [menu] = openMenus();
    if (event.key !== "Escape" || !menu) return;
    event.preventDefault();
    menu.open = false;
    menu.querySelector("summary").focus();
  }, true);

  const { count: address } = byId("count").dataset;
  if (address) {
    fetch(address)
      .then((response) => response.json())
      .then(({ count }) => {
        const shown = count.toLocaleString(document.documentElement.lang);
        byId("count").textContent = `${shown} tasks`;
        byId("across")?.replaceChildren(shown);
      })
      .catch(() => {}); // The page goes on saying that there are more than it shows.
  }
}
