// @ts-check
// Appended to a report's page: operates its filters, and replaces the page with the results as JSON.

/** @param {string} selector */
const queryAll = (selector) => Array.from(document.querySelectorAll(selector));

/** The number of visible rows, the first of their ids, and the count beside the search box. */
function getVisibleState() {
  const rows = queryAll(".rows > div tr").filter((row) => row.checkVisibility());
  const count = document.querySelector("output")?.value;
  return [rows.length, rows[0]?.firstElementChild?.textContent, count];
}

/** @param {string} kind */
function selectKind(kind) {
  const [label] = queryAll(`label[for=${kind}]`);
  if (label instanceof HTMLElement) label.click();
  return getVisibleState();
}

/** @param {string} text */
function enterQuery(text) {
  const [search] = queryAll("#search");
  if (search instanceof HTMLInputElement && search.checkVisibility()) {
    search.value = text;
    search.dispatchEvent(new Event("input", { bubbles: true }));
  }
  return getVisibleState();
}

document.documentElement.textContent = JSON.stringify({
  heading: document.elementFromPoint(100, 50)?.closest("header")?.querySelector("h1")?.textContent,
  overflows: document.documentElement.scrollWidth > window.innerWidth,
  markupCount: queryAll("body i").length,
  views: [
    getVisibleState(),
    selectKind("disagreement"),
    selectKind("rejected"),
    enterQuery(" ROW-20"),
    selectKind("all"),
    enterQuery("k-normalform"),
    enterQuery("nothing has this"),
    enterQuery(""),
  ],
});
