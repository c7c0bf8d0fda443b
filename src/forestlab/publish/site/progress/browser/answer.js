// What a question does both in a lab and in the review.

import { createElement, selectAll } from "./dom.js";

/**
 * Call `handleAnswer` for each option that the student opens.
 * Returns the element for the result.
 * @param {HTMLElement} quiz
 * @param {(isRight: boolean) => void} handleAnswer
 */
export function watchAnswers(quiz, handleAnswer) {
  for (const option of selectAll(":scope > details", quiz)) {
    // Unlike toggle, click does not fire when a reload or Find in page opens an option.
    option.firstElementChild?.addEventListener("click", ({ target }) => {
      if (option.matches("[open]") || /** @type {Element} */ (target).closest("a"))
        return;
      handleAnswer(option.matches(".right"));
    });
  }
  return quiz.appendChild(
    createElement("p", { className: "quiz-result", role: "status" }),
  );
}
