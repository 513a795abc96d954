// What `mpitare report` put into the page.

/** @type {Content} */
export const content = JSON.parse(document.getElementById("content")?.textContent ?? "");
