// Records a passed check or a ticked checkbox, and marks the exercise as done.

import { selectAll, setText } from "./dom.js";
import { readRecord, subscribe, writeRecord } from "./store.js";
import { isDone } from "./summary.js";
import "./meters.js";
import "./unsaved-notice.js";

for (const control of selectAll(".exercise-status")) {
  const label = control.dataset.label ?? "";
  const [input, text] = selectAll("input, span", control);
  const checkbox = /** @type {HTMLInputElement} */ (input);
  const heading = control.closest("section")?.querySelector("h2, h3, h4, h5, h6");
  const href = heading?.querySelector(".headerlink")?.getAttribute("href");
  const menuLink = selectAll("#page-menu a").find(
    (link) => link.getAttribute("href") === href,
  );
  checkbox.onchange = () =>
    writeRecord("exercises", label, { status: checkbox.checked ? "done" : "open" });
  subscribe(() => {
    const isPassed = readRecord("exercises", label).status === "passed";
    checkbox.checked = isDone(label);
    setText(text, isPassed ? "Done: it passed the check" : "Done");
    for (const element of [heading, menuLink]) {
      element?.classList.toggle("exercise-done", checkbox.checked);
    }
  });
}

document.addEventListener("forestlab:check", (event) => {
  const { label, status } = /** @type {CustomEvent} */ (event).detail;
  if (status === "right") writeRecord("exercises", label, { status: "passed" });
});
