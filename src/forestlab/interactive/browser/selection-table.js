// Lists the selected rows with their values, and copies their ids as a Python list.

import { createButton, createElement } from "./dom.js";

/** @import { LinkedData } from "./linked-views.js" */

const MAX_LISTED_ROWS = 100;

/**
 * @param {HTMLElement} container @param {LinkedData} data @param {() => void} onClear
 * @returns {(rows: number[], name?: string) => void} Updates the table.
 */
export function createSelectionTable(container, data, onClear) {
  const columns = [{ name: data.idName, texts: data.ids }, ...data.columns];
  const status = createElement("span", { class: "fl-count", role: "status" });
  const body = createElement("tbody");
  const headers = columns.map(({ name }) =>
    createElement("th", { scope: "col" }, name),
  );
  const head = createElement("thead", {}, createElement("tr", {}, ...headers));
  const scrollPane = createElement(
    "div",
    { class: "fl-rows", tabindex: 0, role: "group", "aria-label": "Selected rows" },
    createElement("table", {}, head, body),
  );
  const idsInput = createElement("input", {
    class: "fl-ids",
    readonly: "",
    "aria-label": "Selected ids, as a Python list",
  });
  const copyButton = createButton("", () => {
    idsInput.select();
    // Unlike navigator.clipboard, this works over plain http and in a sandboxed iframe.
    copyButton.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  });
  const footer = createElement("div", { class: "fl-bar" }, idsInput, copyButton);
  const tourHint = data.panels.some((panel) => panel.tour)
    ? " (in a tour, with Select on)"
    : "";
  const placeholderLines = [
    `Click a point to select one row. Drag a box to select many${tourHint}.`,
    "On a touch screen, start the drag sideways.",
    "The selected rows appear here. Copy ids then copies their ids as a Python list.",
  ];
  const placeholder = createElement(
    "div",
    { class: "fl-placeholder" },
    ...placeholderLines.map((line) => createElement("div", {}, line)),
  );
  container.replaceChildren(
    createElement("div", { class: "fl-bar" }, status, createButton("Clear", onClear)),
    placeholder,
    scrollPane,
    footer,
  );

  /** @param {number} row */
  const createTableRow = (row) =>
    createElement(
      "tr",
      {},
      ...columns.map(({ texts }, i) => createElement(i ? "td" : "th", {}, texts[row])),
    );

  return (rows, name) => {
    const total = formatCount(data.ids.length);
    const count = rows.length ? formatCount(rows.length) : "None";
    const suffix = rows.length > MAX_LISTED_ROWS ? ` (${MAX_LISTED_ROWS} listed)` : "";
    status.textContent = `${name ? `${name}: ` : ""}${count} of ${total} rows selected${suffix}`;
    placeholder.hidden = rows.length > 0;
    scrollPane.hidden = footer.hidden = !rows.length;
    idsInput.value = `[${rows.map((row) => data.ids[row]).join(", ")}]`;
    copyButton.textContent = "Copy ids";
    body.replaceChildren(...rows.slice(0, MAX_LISTED_ROWS).map(createTableRow));
  };
}

/** Avoids toLocaleString, whose first call must load locale data. @param {number} count */
export function formatCount(count) {
  return `${count}`.replace(/\B(?=(\d{3})+$)/g, ",");
}
