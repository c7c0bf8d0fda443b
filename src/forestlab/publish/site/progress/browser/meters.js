// Fills in the meters of a lab's header and of the course map.

import { course } from "./course.js";
import { selectAll, setText } from "./dom.js";
import { subscribe } from "./store.js";
import { isDone, summarizePage } from "./summary.js";

for (const meter of selectAll("[data-meter]")) {
  const page = course.pages.find(({ name }) => name === meter.dataset.meter);
  if (!page) continue;
  const [exerciseText, quizText] = selectAll("span", meter);
  const initialQuizText = quizText.textContent;
  subscribe(() => {
    const { doneCount, answerCount, rightCount } = summarizePage(page);
    for (const [index, segment] of selectAll("i", meter).entries()) {
      segment.classList.toggle("done", isDone(page.core[index]));
    }
    const optionalCount = page.optional.filter(isDone).length;
    const counts = [
      page.core.length && `${doneCount} of ${page.core.length} done`,
      optionalCount && `${optionalCount} optional`,
    ];
    setText(exerciseText, counts.filter(Boolean).join(" + "));
    const suffix = answerCount < page.quizzes.length ? "so far" : "right";
    const score = `Quiz: ${rightCount} of ${answerCount} ${suffix}`;
    setText(quizText, answerCount ? score : initialQuizText);
    meter.classList.toggle("complete", doneCount > 0 && doneCount === page.core.length);
  });
}
