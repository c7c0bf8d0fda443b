// Turns Start into Continue, and marks the map's current page.

import { course, getPageUrl } from "./course.js";
import { createElement, selectAll, setText } from "./dom.js";
import { readRecord, subscribe } from "./store.js";
import { summarizePage } from "./summary.js";
import "./meters.js";

/** The page that was read last, or else the last one with any progress. */
function findLatestPage() {
  /** @param {{ name: string }} page */
  const getTime = ({ name }) => readRecord("positions", name).savedAt ?? 0;
  const [latest] = course.pages.filter(getTime).sort((a, b) => getTime(b) - getTime(a));
  return (
    latest ??
    course.pages.findLast((page) => {
      const { doneCount, answerCount } = summarizePage(page);
      return doneCount + answerCount;
    })
  );
}

for (const start of selectAll(".course-start")) {
  const [link, caption] = selectAll("a, span", start);
  const titles = new Map(JSON.parse(start.dataset.titles ?? "[]"));
  subscribe(() => {
    const page = findLatestPage();
    if (!page) return;
    link.setAttribute("href", `${getPageUrl(page.name)}#continue`);
    setText(link, "Continue");
    setText(caption, titles.get(page.name));
  });
}

subscribe(() => {
  const latestName = findLatestPage()?.name;
  for (const item of selectAll(".course-map [data-page]")) {
    item.ariaCurrent = item.dataset.page === latestName ? "step" : null;
  }
});

for (const footer of course.reviewPage ? selectAll(".map-review") : []) {
  const link = createElement("a", { href: getPageUrl(course.reviewPage ?? "") });
  footer.append(link);
  subscribe(() => {
    const count = course.pages.reduce(
      (sum, page) => sum + summarizePage(page).missedCount,
      0,
    );
    link.hidden = !count;
    setText(link, `Review ${count} missed ${count === 1 ? "question" : "questions"}`);
  });
}
