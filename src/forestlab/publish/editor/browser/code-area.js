// CodeMirror, set up for Python.

import {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
} from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { Compartment } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// Pygments' class names, so that the book's own colours apply in light and dark.
const PYGMENTS = HighlightStyle.define([
  { tag: tags.keyword, class: "k" },
  { tag: [tags.bool, tags.null], class: "kc" },
  { tag: tags.comment, class: "c1" },
  { tag: tags.string, class: "s2" },
  { tag: tags.number, class: "mi" },
  { tag: tags.operator, class: "o" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "nf" },
  { tag: tags.definition(tags.className), class: "nc" },
]);
const ERROR_LINE = Decoration.line({ class: "editor-error-line" });

/** @param {EditorView} view */
function releaseTabKey(view) {
  view.setTabFocusMode(true);
  return true;
}

export class CodeArea {
  #errorLine = new Compartment();

  /**
   * @param {object} options
   * @param {Element} options.parent
   * @param {Element} options.footer which can cover the bottom of the code
   * @param {string} options.code
   * @param {Record<string, string>} options.attributes
   * @param {Record<string, () => void>} options.keys
   * @param {(code: string) => void} options.onChange
   */
  constructor({ parent, footer, code, attributes, keys, onChange }) {
    const shortcuts = Object.entries(keys).map(([key, action]) => ({
      key,
      run() {
        action();
        return true;
      },
    }));
    // The page's own shortcuts, such as "/" for search, must not take what is typed.
    parent.addEventListener("keydown", (event) => event.stopPropagation());
    this.view = new EditorView({
      parent,
      doc: code,
      extensions: [
        pythonLanguage,
        indentUnit.of("    "),
        indentOnInput(),
        bracketMatching(),
        lineNumbers(),
        history(),
        syntaxHighlighting(PYGMENTS),
        keymap.of([
          ...shortcuts,
          // CodeMirror's own Escape releases the key for two seconds only.
          { key: "Escape", run: releaseTabKey },
          indentWithTab,
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        this.#errorLine.of([]),
        EditorView.scrollMargins.of((view) => {
          const isCovered =
            footer.getBoundingClientRect().top <
            view.dom.getBoundingClientRect().bottom;
          return { bottom: isCovered ? footer.clientHeight : 0 };
        }),
        EditorView.contentAttributes.of({ tabindex: "0", ...attributes }),
        EditorView.updateListener.of(({ docChanged, focusChanged, view }) => {
          if (docChanged || focusChanged) view.setTabFocusMode(false);
          if (!docChanged) return;
          this.markErrorLine();
          onChange(view.state.doc.toString());
        }),
      ],
    });
  }

  /**
   * Replace the code, in one step that can be undone.
   * @param {string} code
   */
  setCode(code) {
    const { doc, selection } = this.view.state;
    const text = this.view.state.toText(code);
    if (text.eq(doc)) return;
    this.view.dispatch({
      changes: { from: 0, to: doc.length, insert: text },
      selection: { anchor: Math.min(selection.main.head, text.length) },
      annotations: isolateHistory.of("full"),
    });
  }

  /**
   * Mark the line that failed, or none.
   * @param {number | null} [line]
   */
  markErrorLine(line) {
    const { doc } = this.view.state;
    const marks = line
      ? [ERROR_LINE.range(doc.line(Math.min(line, doc.lines)).from)]
      : [];
    const decorations = EditorView.decorations.of(Decoration.set(marks));
    this.view.dispatch({ effects: this.#errorLine.reconfigure(decorations) });
  }
}
