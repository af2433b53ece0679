// Building the page. A string is always text, never markup.

export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function button(classes, label, onclick) {
  return el(`button${classes}`, { type: "button", onclick }, label);
}

export function show(screen, ...children) {
  const main = el("main", { "data-screen": screen, tabindex: -1 }, ...children);
  document.querySelector("main").replaceWith(main);
  main.focus();
  return main;
}

/** Buttons from `{ value: [label, classes] }`, and a promise of the first value to be chosen. */
export function choices(options) {
  const row = el("div.actions");
  const chosen = new Promise((resolve) => {
    for (const [value, [label, classes = ""]] of Object.entries(options)) {
      row.append(button(classes, label, () => resolve(value)));
    }
  });
  return [row, chosen];
}

export async function confirmed(question, yes, no) {
  const [row, chosen] = choices({ no: [no], yes: [yes, ".primary"] });
  const dialog = el("dialog", {}, el("p", {}, question), row);
  const escaped = new Promise((resolve) => dialog.addEventListener("close", resolve));
  document.body.append(dialog);
  dialog.showModal();
  const answer = await Promise.race([chosen, escaped]);
  dialog.remove();
  return answer === "yes";
}
