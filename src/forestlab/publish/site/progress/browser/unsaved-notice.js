// Tells the student when storage refuses a record, and offers the records as a file.

import { createElement, selectAll } from "./dom.js";
import { downloadProgress } from "./export.js";
import { getKey, subscribe, unsavedRecords } from "./store.js";

const unsavedNotice = createElement(
  "div",
  { className: "unsaved-notice", role: "alert" },
  "Not saved: this browser’s storage is full, blocked, or in use by a newer version of the site. Export your progress before you leave this page. ",
  createElement("button", { className: "button", onclick: downloadProgress }, "Export"),
  " ",
  createElement(
    "button",
    { className: "button", onclick: () => unsavedNotice.remove() },
    "Close",
  ),
);

subscribe(() => {
  const keys = [...unsavedRecords.keys()];
  if (keys.every((key) => key.startsWith(getKey("positions", ""))))
    unsavedNotice.remove();
  else if (!unsavedNotice.isConnected) selectAll("article")[0].append(unsavedNotice);
});
