// The tab and the section in view live in the address, as in #2/findings.

/**
 * A section's id, which is also its address.
 * @param {number} tab From 0.
 * @param {string} title
 */
export const sectionId = (tab, title) => `${tab + 1}/${title.toLowerCase().replace(/\W+/g, "-")}`;

/** @param {number} tab From 0. */
export const tabAddress = (tab) => `#${tab + 1}`;

/** @param {HTMLElement} section Scrolls to it, and leaves a step for the browser's Back. */
export function goTo(section) {
  const address = `#${section.firstElementChild?.id}`;
  if (location.hash !== address) history.pushState(null, "", address);
  section.scrollIntoView();
}

/**
 * Follows the address from now on. One that names no tab leads to the first.
 * @param {number} tabCount
 * @param {(tab: number) => void} show
 */
export function followAddress(tabCount, show) {
  function follow() {
    const id = location.hash.slice(1);
    const tab = Number.parseInt(id, 10) - 1;
    show(tab >= 0 && tab < tabCount ? tab : 0);
    const heading = id.includes("/") ? document.getElementById(id) : null;
    if (heading) heading.scrollIntoView();
    else scrollTo(0, 0);
  }
  // The browser would restore the position before the tab that it belongs to is there.
  history.scrollRestoration = "manual";
  addEventListener("hashchange", follow);
  follow();
}
