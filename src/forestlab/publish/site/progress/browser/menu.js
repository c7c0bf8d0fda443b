// Each lab's progress, under its link in the site's menu.

import { course, currentPage, getPageUrl } from "./course.js";
import { createElement, selectAll } from "./dom.js";
import { subscribe } from "./store.js";
import { summarizePage } from "./summary.js";

for (const link of selectAll("#site-menu .sidebar-tree a")) {
  const { href } = /** @type {HTMLAnchorElement} */ (link);
  const page = href.endsWith("#")
    ? currentPage
    : course.pages.find(({ name }) => getPageUrl(name) === href);
  if (!page) continue;
  const title = link.cloneNode(true);
  subscribe(() => {
    const { doneCount, answerCount, rightCount } = summarizePage(page);
    const isComplete = doneCount === page.core.length;
    const text = [
      doneCount && `${isComplete ? "✓ " : ""}${doneCount}/${page.core.length} done`,
      answerCount && `quiz ${rightCount}/${answerCount}`,
    ]
      .filter(Boolean)
      .join(" · ");
    if (text === (link.querySelector("small")?.textContent ?? "")) return;
    // The link keeps its height and gets new nodes, so there is no layout shift.
    link.replaceChildren(...title.cloneNode(true).childNodes);
    if (text) link.append(" ", createElement("small", {}, text));
  });
}
