// Records the first answer to each question, and shows the page's score.

import { watchAnswers } from "./answer.js";
import { course, currentPage, getPageUrl } from "./course.js";
import { createElement, selectAll, setText } from "./dom.js";
import { readRecord, subscribe, writeRecord } from "./store.js";
import { summarizePage } from "./summary.js";
import "./meters.js";
import "./unsaved-notice.js";

const QUIZ_RESULTS = new Map([
  ["right", "✓ Your first answer was right."],
  ["wrong", "✗ Your first answer was wrong."],
  ["corrected", "✓ Missed at first, then right in the review."],
]);

for (const quiz of selectAll(".quiz[data-quiz]")) {
  const id = quiz.dataset.quiz ?? "";
  const getStatus = () => readRecord("quizzes", id).status ?? "";
  const result = watchAnswers(quiz, (isRight) => {
    if (!getStatus())
      writeRecord("quizzes", id, { status: isRight ? "right" : "wrong" });
  });
  subscribe(() => setText(result, QUIZ_RESULTS.get(getStatus()) ?? ""));
}

for (const score of selectAll(".quiz-score")) {
  const [text] = selectAll("span", score);
  const initialText = text.textContent;
  const href = getPageUrl(course.reviewPage ?? "");
  const link = createElement("a", { href }, "Review what you missed");
  score.append(" ", link);
  subscribe(() => {
    if (!currentPage) return;
    const { answerCount, rightCount, missedCount } = summarizePage(currentPage);
    const remainingCount = currentPage.quizzes.length - answerCount;
    const remainder = remainingCount ? `, with ${remainingCount} still to answer` : "";
    const message = `Your score: ${rightCount} of ${answerCount}${remainder}.`;
    setText(text, answerCount ? message : initialText);
    link.hidden = !missedCount || !course.reviewPage;
  });
}
