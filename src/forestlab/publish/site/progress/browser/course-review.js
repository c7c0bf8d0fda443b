// Asks the missed questions again. They are fetched from their own pages, so the review
// page itself holds no answer.

import { watchAnswers } from "./answer.js";
import { course, getPageUrl } from "./course.js";
import { createElement, selectAll, setText } from "./dom.js";
import { readRecord, subscribe, writeRecord } from "./store.js";
import { summarizePage } from "./summary.js";
import "./unsaved-notice.js";

const [review] = selectAll(".course-review");
const [reviewStatus] = selectAll("[role=status]", review);
/** @type {Set<string>} */
const requestedIds = new Set();

/**
 * @param {HTMLElement} quiz
 * @param {string} pageUrl
 */
function prepareQuestion(quiz, pageUrl) {
  for (const name of ["href", "src"]) {
    for (const element of selectAll(`[${name}]`, quiz)) {
      element.setAttribute(
        name,
        new URL(element.getAttribute(name) ?? "", pageUrl).href,
      );
    }
  }
  const result = watchAnswers(quiz, (isRight) => {
    if (result.textContent) return;
    result.textContent = isRight
      ? "✓ Right. This question leaves your list."
      : "✗ Wrong. It will be asked again next time.";
    if (isRight)
      writeRecord("quizzes", quiz.dataset.quiz ?? "", { status: "corrected" });
  });
  return quiz;
}

/**
 * @param {HTMLElement} group
 * @param {string} pageUrl
 * @param {string[]} ids
 */
async function appendQuestions(group, pageUrl, ids) {
  group.hidden = false;
  try {
    const response = await fetch(pageUrl);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    group.append(
      ...ids.map((id) => prepareQuestion(selectAll(`#quiz-${id}`, page)[0], pageUrl)),
    );
  } catch {
    const link = createElement(
      "a",
      { href: `${pageUrl}#quiz-${ids[0]}` },
      "open the quiz",
    );
    const message = "These questions could not be loaded. Reload this page, or ";
    group.append(createElement("p", {}, message, link, "."));
  }
}

subscribe(() => {
  const summaries = course.pages.map(summarizePage);
  const missedCount = summaries.reduce((sum, page) => sum + page.missedCount, 0);
  let message = `${missedCount} ${missedCount === 1 ? "question" : "questions"} to review.`;
  if (!missedCount) {
    message = summaries.some((page) => page.answerCount)
      ? "Nothing to review: you have no missed question left."
      : "Nothing to review yet. Take a lab’s quiz first.";
  }
  setText(reviewStatus, message);
  // An answered question stays until the next visit, so that its reasons can be read.
  for (const group of selectAll("[data-review]", review)) {
    const page = course.pages.find(({ name }) => name === group.dataset.review);
    const ids = page?.quizzes.filter(
      (id) => readRecord("quizzes", id).status === "wrong" && !requestedIds.has(id),
    );
    if (!page || !ids?.length) continue;
    for (const id of ids) requestedIds.add(id);
    appendQuestions(group, getPageUrl(page.name), ids);
  }
});
