// Building the page. Text only ever becomes text nodes, so no name can become markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) if (child) made.append(child);
  return made;
}

/** @param {Child[]} children */
export const paragraph = (...children) => element("p", {}, ...children);

/** @param {Child[]} children */
export const aside = (...children) => element("p", { class: "faint" }, ...children);

/** @param {Child[]} children */
export const notice = (...children) => element("p", { class: "notice" }, ...children);

/** @param {Child[]} children */
export const answer = (...children) => element("p", { class: "answer" }, ...children);

/** @param {string} title */
export const subheading = (title) => element("h3", {}, title);

/**
 * @param {string | Node} main
 * @param {Child[]} rest Fainter, each on a line beneath it.
 */
export const stacked = (main, ...rest) =>
  element(
    "div",
    {},
    element("div", {}, main),
    ...rest.map((line) => line && element("div", { class: "faint" }, line)),
  );

/** @param {string} text */
export const code = (text) => element("code", {}, text);

/**
 * @param {string} lead
 * @param {string} text As a command prints it, with commands between backquotes.
 */
export function caution(lead, text) {
  const pieces = text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? code(piece) : piece));
  return element("p", { class: "notice caution" }, element("strong", {}, `${lead}: `), ...pieces);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const section = (title, ...children) =>
  element("section", {}, element("h2", { tabindex: "-1" }, title), ...children);

/** @param {[string, Child][]} pairs A pair with no value is left out. */
export function facts(pairs) {
  const items = pairs.flatMap(([name, value]) =>
    value ? [element("dt", {}, name), element("dd", {}, value)] : [],
  );
  return element("dl", { class: "facts" }, ...items);
}

/**
 * @param {string} label
 * @param {() => void} action
 */
export function button(label, action) {
  const made = element("button", { type: "button" }, label);
  made.addEventListener("click", action);
  return made;
}

/**
 * Closed at first, and filled each time that it opens.
 * @param {string} label
 * @param {() => Node} fill
 */
export function disclosure(label, fill) {
  const summary = element("summary", {}, label);
  const details = element("details", {}, summary);
  details.addEventListener("toggle", () => {
    while (summary.nextSibling) summary.nextSibling.remove();
    if (details.open) details.append(fill());
  });
  return details;
}

/**
 * A labelled list to choose from; hidden if there is no choice.
 * @template Value
 * @param {string} label
 * @param {[string, Value][]} options
 * @param {number} initial
 */
export function chooser(label, options, initial = 0) {
  const select = element("select");
  for (const [name] of options) select.append(element("option", {}, name));
  select.selectedIndex = Math.max(initial, 0);
  const made = element("label", {}, `${label} `, select);
  made.hidden = options.length < 2;
  return {
    element: made,
    name: () => options[select.selectedIndex][0],
    value: () => options[select.selectedIndex][1],
    choices: () => [options[select.selectedIndex][0]],
  };
}

/** @param {string} label */
export function checkbox(label) {
  const input = element("input", { type: "checkbox", checked: "" });
  return { element: element("label", {}, input, ` ${label}`), value: () => input.checked };
}
