// The search page. Each Pagefind record is one section of a page.

const RESULT_COUNT = 30;

/**
 * @typedef {object} Section
 * @property {string} content
 * @property {string} excerpt HTML that Pagefind has escaped, with <mark> elements
 * @property {{title: string, page: string, link: string}} meta
 */

const form = /** @type {HTMLFormElement} */ (document.querySelector(".search-form"));
const input = /** @type {HTMLInputElement} */ (form.elements.namedItem("q"));
const status = /** @type {HTMLElement} */ (document.getElementById("search-status"));
const list = /** @type {HTMLElement} */ (document.getElementById("search-results"));

/**
 * Pagefind matches prefixes and ignores word order, so "SHAP" also finds "shape".
 * This counts the exact phrase, and gives a heading that has it the most weight.
 * @param {Section} section
 * @param {string} query
 */
function scorePhrase(section, query) {
  const words = query.match(/[\p{L}\p{N}]+/gu) ?? [];
  const phrase = words.join("[^\\p{L}\\p{N}]+");
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])${phrase}s?(?![\\p{L}\\p{N}])`, "giu");
  const count = (/** @type {string} */ text) => text.match(pattern)?.length ?? 0;
  const { title } = section.meta;
  const isWholeTitle = title.replace(pattern, "") === "";
  return (
    10 * (count(title) + Number(isWholeTitle)) + Math.min(count(section.content), 5)
  );
}

/** @param {Section} section */
function renderResult({ meta, excerpt }) {
  const item = document.createElement("li");
  const link = item.appendChild(document.createElement("a"));
  link.href = meta.link;
  link.textContent = meta.title;
  if (meta.page !== meta.title) {
    item.appendChild(document.createElement("small")).textContent = meta.page;
  }
  item.appendChild(document.createElement("p")).innerHTML = excerpt;
  return item;
}

/** @param {string} query */
async function showResults(query) {
  status.textContent = "Searching…";
  const pagefind = await import(new URL("pagefind/pagefind.js", import.meta.url).href);
  /** @type {{results: {data: () => Promise<Section>}[]}} */
  const { results } = await pagefind.search(query);
  const sections = await Promise.all(
    results.slice(0, RESULT_COUNT).map((result) => result.data()),
  );
  sections.sort((a, b) => scorePhrase(b, query) - scorePhrase(a, query));
  list.replaceChildren(...sections.map(renderResult));
  const shown =
    results.length > RESULT_COUNT ? ` The first ${RESULT_COUNT} are shown.` : "";
  status.textContent = results.length
    ? `Passages that match “${query}”: ${results.length}.${shown}`
    : `Nothing matches “${query}”. Solutions, hints and quizzes are not searched.`;
}

input.value = new URLSearchParams(location.search).get("q")?.trim() ?? "";
if (input.value) {
  showResults(input.value).catch(() => {
    status.textContent =
      "The search could not be loaded. Check your connection, and reload.";
  });
} else {
  input.focus();
}
