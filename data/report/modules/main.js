// Shows one part of the report at a time: results, what changed, a weighing or a recording.
import { followAddress, sectionId, tabAddress } from "report/address.js";
import { changesPage } from "report/changes.js";
import { content } from "report/content.js";
import { aside, disclosure, element } from "report/dom.js";
import { drawFigures } from "report/figure.js";
import { recordingPage } from "report/recording.js";
import { resultsPage } from "report/results.js";
import { weighingPage } from "report/weighing.js";

/** @typedef {{title: string, subtitle: string, sections: HTMLElement[]}} Page */

/** @param {number} place */
const resultsAt = (place) => /** @type {ResultsPart} */ (content.parts[place]);

/** @param {Content["parts"][number]} part */
function makePage(part) {
  if (part.kind === "results") return resultsPage(part);
  if (part.kind === "recording") return recordingPage(part);
  if (part.kind === "weighing") return weighingPage(part);
  return changesPage(part, resultsAt(part.older), resultsAt(part.newer));
}

/** @param {Content["parts"][number]} part */
const partName = (part) =>
  part.kind === "changes"
    ? `${resultsAt(part.older).path} → ${resultsAt(part.newer).path}`
    : part.path;

// Changes come first: they are why two results were given.
const parts = d3.sort(content.parts, (part) => part.kind !== "changes");
/** @type {HTMLElement[]} */
const pages = [];
const tabs = parts.map((part, tab) => element("a", { href: tabAddress(tab) }, partName(part)));

/** @param {number} tab */
function layOut(tab) {
  const { title, subtitle, sections } = makePage(parts[tab]);
  const links = sections.map((section) => {
    const heading = /** @type {HTMLElement} */ (section.firstElementChild);
    heading.id = sectionId(tab, heading.textContent ?? "");
    return element("a", { href: `#${heading.id}` }, heading.textContent);
  });
  const top = [
    element("h1", {}, title),
    aside(subtitle),
    element("nav", { "aria-label": "Sections" }, ...links),
  ];
  return element("main", { "data-source": partName(parts[tab]) }, ...top, ...sections);
}

/** @param {number} tab */
function show(tab) {
  pages[tab] ??= layOut(tab);
  if (!pages[tab].isConnected) document.querySelector("main")?.replaceWith(pages[tab]);
  drawFigures();
  document.title = `${partName(parts[tab])} · mpitare`;
  for (const link of tabs) link.ariaCurrent = link === tabs[tab] ? "page" : null;
}

if (tabs.length > 1)
  document.body.prepend(element("nav", { class: "tabs", "aria-label": "Parts" }, ...tabs));
document.body.append(
  element(
    "footer",
    {},
    `Written by mpitare ${content.mpitare}. Drawn with Observable Plot and D3.`,
    disclosure("Their licences", () => element("pre", {}, content.licences)),
  ),
);
followAddress(tabs.length, show);
