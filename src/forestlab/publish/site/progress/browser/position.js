// Restores the scroll position and the open <details> after a reload, Back or Continue.
// Off-screen sections have estimated heights, so a position is an anchor and an offset.

import { currentPage } from "./course.js";
import { selectAll } from "./dom.js";
import { readRecord, writeRecord } from "./store.js";

const SAVE_DELAY_MS = 100;
const ALIGNMENT_TIMEOUT_MS = 4000;
const DETAILS =
  "details:is(.hint, .solution, .optional, .dropdown, .hide, .right, .wrong)";
const [article] = selectAll("article");
let saveTimer = 0;

/** @param {Element} element */
const getTop = (element) => element.getBoundingClientRect().top;

/** @param {HTMLElement} details */
function getDetailsKey(details) {
  const owner = details.closest("section[id], .quiz[id]") ?? article;
  return `${owner.id}:${selectAll(DETAILS, owner).indexOf(details)}`;
}

function savePosition() {
  /** @param {Element} element */
  const hasStarted = (element) =>
    element.checkVisibility() && getTop(element) < innerHeight / 3;
  // Measuring inside an off-screen section would force its layout.
  const section = selectAll("article > section > section").findLast(hasStarted);
  const inner = section && selectAll("section, .quiz, [id^=after-]", section);
  const anchor = inner?.findLast(hasStarted) ?? section ?? selectAll("main")[0];
  const position = {
    anchor: anchor.id,
    offset: Math.round(-getTop(anchor)),
    open: selectAll(`${DETAILS}[open]`).map(getDetailsKey),
  };
  // history.state belongs to one tab, and works where storage is blocked.
  history.replaceState({ position }, "");
  history.scrollRestoration = "manual";
  if (currentPage) writeRecord("positions", currentPage.name, position);
}

function scheduleSave() {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(savePosition, SAVE_DELAY_MS);
}

/** @param {import("./store.js").StoredRecord} position */
function restorePosition({ anchor = "", offset = 0, open }) {
  for (const details of selectAll(DETAILS)) {
    if (open?.includes(getDetailsKey(details))) details.setAttribute("open", "");
  }
  const element = document.getElementById(anchor);
  if (!element) return;
  const align = () => scrollBy(0, getTop(element) + offset);
  element.scrollIntoView();
  align();
  // Sections and editors reach their heights later. Input from the student ends this.
  const observer = new ResizeObserver(align);
  const disconnect = () => observer.disconnect();
  observer.observe(article);
  setTimeout(disconnect, ALIGNMENT_TIMEOUT_MS);
  for (const type of ["wheel", "pointerdown", "keydown", "popstate"]) {
    addEventListener(type, disconnect, { once: true, passive: true, capture: true });
  }
}

function restoreHistoryEntry() {
  if (history.state?.position) restorePosition(history.state.position);
}

if (location.hash === "#continue" && currentPage) {
  const position = readRecord("positions", currentPage.name);
  history.replaceState({ position }, "", location.pathname + location.search);
}
restoreHistoryEntry();
addEventListener("popstate", restoreHistoryEntry);
addEventListener("scroll", scheduleSave);
article.addEventListener("toggle", scheduleSave, true);
