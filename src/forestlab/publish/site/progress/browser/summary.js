// Counts a page's progress.

import { readRecord } from "./store.js";

/** @param {string} label */
export function isDone(label) {
  return ["passed", "done"].includes(readRecord("exercises", label).status ?? "");
}

/**
 * The score counts first answers, so a correction in the review does not raise it.
 * @param {import("./course.js").PageOutline} page
 */
export function summarizePage(page) {
  const statuses = page.quizzes.map((id) => readRecord("quizzes", id).status);
  return {
    doneCount: page.core.filter(isDone).length,
    answerCount: statuses.filter(Boolean).length,
    rightCount: statuses.filter((status) => status === "right").length,
    missedCount: statuses.filter((status) => status === "wrong").length,
  };
}
