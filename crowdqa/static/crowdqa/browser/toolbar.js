// The data browser's menus, the form that adds a condition, and the count of a large list.
"use strict";

if (byId("add-filter")) {
  const form = byId("add-filter").querySelector("form");
  const { add, test, replace } = form.elements;
  const MOST_IN_A_MENU = 20;
  const PLACEHOLDERS = { share: "Such as 90%", number: "A number" };
  const openMenus = () => document.querySelectorAll(".cq-menu[open]");
  let isSuited = false; // Whether the form's inputs suit its subject yet.
  const optionsFor = (pairs) => pairs.map(([value, caption]) => new Option(caption, value));

  function showInput(tag, properties) {
    const [old, input] = [form.elements.value, document.createElement(tag)];
    const hadFocus = document.activeElement === old;
    old.replaceWith(Object.assign(input, { name: "value", ariaLabel: "Value", dir: "auto" }, properties));
    if (hadFocus) input.focus();
    return input;
  }

  // `chosen` has the test and the value of a condition that is being edited.
  async function suitSubject(chosen = {}) {
    const [name, { input: shape, tests }] = [add.value, add.selectedOptions[0].dataset];
    isSuited = true;
    test.replaceChildren(...optionsFor(JSON.parse(tests)));
    if (chosen.test) test.value = chosen.test;
    const isFree = shape === "text" || shape === "choice";
    const value = shape === "share" && chosen.value ? `${Number((chosen.value * 100).toFixed(8))}%` : (chosen.value ?? "");
    const type = shape === "date" && !value.includes("T") ? "date" : "text";
    const input = showInput("input", { type, value, required: !isFree, autocomplete: "off", placeholder: PLACEHOLDERS[shape] ?? "" });
    if (!isFree && shape !== "menu") return;
    form.ariaBusy = "true";
    const response = await fetch(`${form.dataset.values}?${new URLSearchParams({ name })}`).catch(() => null);
    const values = response?.ok && !response.redirected ? (await response.json()).values : [];
    if (!input.isConnected) return;
    form.ariaBusy = null;
    const isListed = !input.value || values.some(([value]) => value === input.value);
    if (shape === "menu" || (shape === "choice" && values.length && values.length <= MOST_IN_A_MENU && isListed)) {
      const menu = showInput("select");
      menu.append(...optionsFor(shape === "menu" ? values : [...values, ["", "(no answer)"]]));
      if (input.value || "value" in chosen) menu.value = input.value;
    } else {
      byId("suggested-values").replaceChildren(...values.map(([value]) => new Option(value)));
      input.setAttribute("list", "suggested-values");
    }
  }

  function setEdited(name) {
    replace.value = name;
    byId("add-condition").textContent = name ? "Change the condition" : "Add the condition";
  }

  // Selecting a condition opens it in the form. If it has several values, one more can be added.
  function edit({ name, test, value, several }) {
    const subject = name.slice(test.length);
    if (![...add.options].some((option) => option.value === subject)) return;
    add.value = subject;
    setEdited(several === undefined ? name : "");
    suitSubject(several === undefined ? { test, value } : { test });
    byId("add-filter").open = true;
  }

  add.addEventListener("change", () => suitSubject());
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target.name !== "value" || !event.target.matches("select")) return;
    event.preventDefault();
    form.requestSubmit();
  });

  // This event doesn't bubble, so it is caught on its way down.
  document.addEventListener("toggle", ({ target: menu }) => {
    if (menu.contains(form) && !menu.open) setEdited("");
    if (!menu.matches(".cq-menu[open]")) return;
    for (const other of openMenus()) other.open = other === menu;
    if (menu.contains(form) && !isSuited) suitSubject();
    (replace.value ? form.elements.value : menu.querySelector("select, [type=text]"))?.focus();
  }, true);

  document.addEventListener("click", ({ target }) => {
    for (const menu of openMenus()) menu.open = menu.contains(target) || !target.isConnected;
    const condition = target.closest(".cq-conditions button");
    if (condition) edit(condition.dataset);
  });

  document.addEventListener("keydown", (event) => {
    const [menu] = openMenus();
    if (event.key !== "Escape" || !menu) return;
    event.preventDefault();
    menu.open = false;
    menu.querySelector("summary").focus();
  }, true);

  // Counting a large list takes seconds, so a count serves the next pages too, unless an action
  // has just left its message.
  async function showCount(address) {
    let [counted, count] = JSON.parse(sessionStorage.getItem("crowdqa-count")) ?? [];
    if (counted !== address || !document.querySelector(".cq-paging [rel=prev]") || document.querySelector(".messagelist")) {
      ({ count } = await (await fetch(address)).json());
    }
    const shown = count.toLocaleString(document.documentElement.lang);
    sessionStorage.setItem("crowdqa-count", JSON.stringify([address, count]));
    byId("count").textContent = `${shown} tasks`;
    byId("across")?.replaceChildren(shown);
  }

  // If it fails, the page goes on saying that there are more than it shows.
  if (byId("count").dataset.count) showCount(byId("count").dataset.count).catch(() => {});
}
