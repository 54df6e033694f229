// @ts-check
// Filters the matrix, and parses each of its tables only when that is about to scroll into view.

/**
 * A row of the matrix: its markup, its class, and its text in lower case.
 * @typedef {{html: string, kind: string, text: string}} Row
 */

const ROWS_PER_TABLE = 100;
const EAGER_TABLE_COUNT = 10;
const ROW_PATTERN = /<tr class="(\w+)">.*?<\/tr>/gs;
const TAGS_PATTERN = /(?:<[^>"]*(?:"[^"]*"[^>"]*)*>)+/g;
/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0", "#39": "'" };

/**
 * The rows of the markup `html`, in which the report's text is already escaped.
 * @param {string} html
 * @returns {Row[]}
 */
function parseRows(html) {
  return Array.from(html.matchAll(ROW_PATTERN), ([html, kind]) => {
    const text = html.replace(TAGS_PATTERN, " ").replace(/&(#?\w+);/g, (_, name) => ENTITIES[name]);
    return { html, kind, text: text.toLowerCase() };
  });
}

/** The tables of the matrix. */
class TableList {
  /** @param {Element} container */
  constructor(container) {
    this.container = container;
    /**
     * The elements that have no table yet, each with the function that returns its markup.
     * @type {Map<Element, () => string>}
     */
    this.pending = new Map();
    this.observer = new IntersectionObserver(
      (entries) => {
        for (const entry of entries) if (entry.isIntersecting) this.parseTable(entry.target);
      },
      { root: container, rootMargin: "3000px 0px" },
    );
    /** The functions that return the markup of the unfiltered tables. */
    this.sources = Array.from(container.querySelectorAll(":scope > div"), (element) => {
      const deferred = element.querySelector("noscript");
      const getHtml = () => deferred?.textContent ?? element.innerHTML;
      if (deferred) this.deferTable(element, getHtml);
      return getHtml;
    });
  }

  /**
   * @param {Element} element
   * @param {() => string} getHtml
   */
  deferTable(element, getHtml) {
    element.classList.add("pending");
    this.pending.set(element, getHtml);
    this.observer.observe(element);
  }

  /** @param {Element} element */
  parseTable(element) {
    const getHtml = this.pending.get(element);
    if (!getHtml) return;
    element.innerHTML = getHtml();
    element.classList.remove("pending");
    this.pending.delete(element);
    this.observer.unobserve(element);
  }

  /**
   * Replaces the tables with those of `rows`, which all match the filter's `kind`.
   * @param {Row[]} rows
   * @param {string} kind
   */
  showRows(rows, kind) {
    this.observer.disconnect();
    this.pending.clear();
    this.container.replaceChildren(...this.container.querySelectorAll(".head"));
    for (let index = 0; index * ROWS_PER_TABLE < rows.length; index++) {
      const chunk = rows.slice(index * ROWS_PER_TABLE, (index + 1) * ROWS_PER_TABLE);
      const element = this.container.appendChild(document.createElement("div"));
      element.className = kind;
      this.deferTable(element, () => `<table>${chunk.map((row) => row.html).join("")}</table>`);
      if (index < EAGER_TABLE_COUNT) this.parseTable(element);
    }
    this.container.scrollTop = 0;
  }
}

const matrix = document.querySelector("#matrix");
const container = document.querySelector(".rows");
const searchInput = document.querySelector("#search");
const matchCountOutput = document.querySelector("#matches");
if (
  matrix &&
  container &&
  searchInput instanceof HTMLInputElement &&
  matchCountOutput instanceof HTMLOutputElement
) {
  const tables = new TableList(container);
  /** @type {Row[] | undefined} */
  let allRows;
  searchInput.hidden = false;
  matrix.addEventListener("input", () => {
    const query = searchInput.value.trim().toLowerCase();
    const kind = matrix.querySelector("[name=kind]:checked")?.id ?? "all";
    allRows ??= tables.sources.flatMap((getHtml) => parseRows(getHtml()));
    const rows = allRows.filter(
      (row) => (kind === "all" || row.kind === kind) && row.text.includes(query),
    );
    tables.showRows(rows, kind);
    const noun = rows.length === 1 ? "match" : "matches";
    matchCountOutput.value = query ? `${rows.length} ${noun}` : "";
  });
  window.addEventListener("beforeprint", () => {
    for (const element of tables.pending.keys()) tables.parseTable(element);
  });
}
