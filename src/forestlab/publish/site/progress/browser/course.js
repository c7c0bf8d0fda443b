// The course's outline, which the build writes into the script.

/**
 * @typedef {object} PageOutline
 * @property {string} name the page's path from the site's root, without ".html"
 * @property {string[]} core the labels of its core exercises
 * @property {string[]} optional
 * @property {string[]} quizzes the identifiers of its questions
 */

const script = /** @type {HTMLScriptElement} */ (document.currentScript);

/** @type {{ title: string, reviewPage: string | null, pages: PageOutline[] }} */
export const course = JSON.parse("OUTLINE_JSON");
export const siteUrl = new URL("../..", script.src);
export const currentPage = course.pages.find(
  ({ name }) => name === script.dataset.page,
);

/** @param {string} name */
export function getPageUrl(name) {
  return `${siteUrl}${name.split("/").map(encodeURIComponent).join("/")}.html`;
}
