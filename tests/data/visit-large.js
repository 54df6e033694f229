// @ts-check
// Appended to a page of 2,550 rows: counts those that are parsed, and replaces the page with JSON.

{
  /** @param {string} selector */
  const selectAll = (selector) => Array.from(document.querySelectorAll(selector));
  const countRows = () => selectAll(".rows > div tr").length;

  const printPage = () => {
    window.dispatchEvent(new Event("beforeprint"));
    return countRows();
  };

  /** @param {string} text */
  const searchRows = (text) => {
    const [search] = selectAll("#search");
    if (search instanceof HTMLInputElement) search.value = text;
    search.dispatchEvent(new Event("input", { bubbles: true }));
    return countRows();
  };

  document.documentElement.textContent = JSON.stringify({
    input: document.querySelector("header .input")?.textContent,
    sections: selectAll("section").map((section) => section.id),
    colours: selectAll("tr.rejected td").map((cell) => getComputedStyle(cell).color),
    rowCounts: {
      loaded: countRows(),
      lastRow: searchRows('</noscript><i>&amp;"2549'),
      cleared: searchRows(""),
      printed: printPage(),
    },
    markupCount: selectAll("body i").length,
  });
}
