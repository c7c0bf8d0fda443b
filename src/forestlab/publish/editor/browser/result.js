// Renders the outcome of a run as elements. All of its text stays text.

/** @import { Exercise } from "./exercise.js" */
/** @import { LabEditor } from "./editor.js" */

/** @type {Record<Outcome["status"], string>} */
const HEADINGS = {
  right: "✓ Right.",
  wrong: "✗ Not yet.",
  "not attempted": "○ Not attempted.",
  error: "✗ Error.",
  failed: "✗ Error.",
  stopped: "Stopped.",
  ran: "Finished.",
};

/**
 * @param {string} tag
 * @param {(Node | string)[]} children
 */
export function createElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * @param {Outcome} outcome
 * @param {LabEditor} lab
 * @param {() => void} rerun
 * @returns {(Node | string)[]}
 */
export function renderOutcome(outcome, lab, rerun) {
  const { blockers = [], dependencyLabels = [] } = outcome;
  /** @type {(text: string, exercises: Exercise[], value: boolean) => HTMLElement} */
  const createSolutionButton = (text, exercises, value) => {
    const button = createElement("button", text);
    button.className = "button";
    button.onclick = () => {
      for (const exercise of exercises) exercise.usesSolution = value;
      rerun();
    };
    return createElement("p", button);
  };
  /** @type {(labels: string[]) => Exercise[]} */
  const findExercises = (labels) => labels.flatMap((l) => lab.findExercise(l) ?? []);

  let nodes = renderVerdict(outcome);
  if (blockers.length) {
    const items = blockers.map(({ label, problem }) =>
      createElement("li", ...renderLinks(findExercises([label]), lab), ` ${problem}.`),
    );
    const solved = findExercises(
      blockers.filter((blocker) => blocker.hasSolution).map(({ label }) => label),
    );
    const offer = `Continue with the solution${solved.length > 1 ? "s" : ""}`;
    const summary = createElement("summary", "The result with your earlier code");
    const details = createElement("details", summary, ...nodes);
    // A missing name is a fault of this code, whatever the earlier code does.
    details.toggleAttribute("open", outcome.message.includes("NameError"));
    nodes = [
      createElement("b", "○ This code uses earlier work that is not right yet."),
      createElement("ul", ...items),
      ...(solved.length ? [createSolutionButton(offer, solved, true)] : []),
      details,
    ];
  }
  const bypassed = findExercises(dependencyLabels).filter((e) => e.usesSolution);
  if (bypassed.length) {
    const links = renderLinks(bypassed, lab);
    nodes.push(
      createElement(
        "p",
        "This used the solution to ",
        ...links,
        ". Your code is kept.",
      ),
      createSolutionButton("Use my own code", bypassed, false),
    );
  }
  return nodes;
}

/** @param {Outcome} outcome */
function renderVerdict({ status, message, explanation }) {
  const isPreformatted = ["error", "failed", "wrong"].includes(status);
  // Backticks in a traceback are the student's own.
  const text = status === "error" ? [message] : renderInlineCode(message);
  return [
    createElement("b", HEADINGS[status]),
    " ",
    ...(explanation ? [createElement("span", ...renderInlineCode(explanation))] : []),
    createElement(isPreformatted ? "samp" : "span", ...text),
  ];
}

/** @param {string} text */
function renderInlineCode(text) {
  return text
    .split(/`([^`\n]+)`/)
    .map((part, index) => (index % 2 ? createElement("code", part) : part));
}

/**
 * @param {Exercise[]} exercises
 * @param {LabEditor} lab
 */
function renderLinks(exercises, lab) {
  return exercises.flatMap(({ box, label, name }, index) => {
    const link = createElement("a", name);
    link.setAttribute("href", `#${box.closest("section")?.id}`);
    link.onclick = () => {
      box.querySelector("details.optional")?.setAttribute("open", "");
      lab.openPanel(label, false);
    };
    return index ? [", ", link] : [link];
  });
}
