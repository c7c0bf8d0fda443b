// One exercise's editor: the code, its buttons and its results.

import { CodeArea } from "./code-area.js";
import { downloadCode, loadCode } from "./code-file.js";
import { createElement, renderOutcome } from "./result.js";

const TEMPLATE = `
<div class="editor-code highlight"></div>
<div class="editor-footer">
  <div class="editor-buttons">
    <button type="button" class="button editor-run">Run</button>
    <button type="button" class="button primary editor-check">Check</button>
    <button type="button" class="button editor-stop" disabled>Stop</button>
    <button type="button" class="button editor-reset">Reset</button>
    <button type="button" class="button editor-restore"
      title="Bring back earlier code. Press again for the version before it.">Undo reset</button>
  </div>
  <p class="editor-notice" role="alert"></p>
  <progress class="editor-progress" aria-label="Loading Python" hidden></progress>
  <pre class="editor-output" role="group" aria-label="Output" tabindex="0" hidden></pre>
  <div class="editor-result" role="status"></div>
</div>
<p class="editor-help"><span class="editor-saved">Saved in this browser as you type.</span>
  <button type="button" class="editor-download"
    title="Save your code for this whole lab as a .py file">Download</button> or
  <button type="button" class="editor-load"
    title="Load a .py file, such as one that you downloaded">Load</button> a file.
  <span class="editor-keys">Shift+Enter runs, Ctrl+Enter checks. Esc then Tab leaves the
  editor.</span></p>`;

export class Panel {
  root = document.createElement("div");
  #isBusy = false;
  /**
   * The code that the current result depends on.
   * @type {Job["sources"]}
   */
  #resultSources = [];
  #staleNotice = createElement(
    "p",
    "Out of date: the code has changed since this result.",
  );
  #exercise;
  #lab;
  #area;

  /**
   * @param {import("./exercise.js").Exercise} exercise
   * @param {import("./editor.js").LabEditor} lab
   */
  constructor(exercise, lab) {
    this.#exercise = exercise;
    this.#lab = lab;
    const { draft, label, name } = exercise;
    this.root.className = "starter editor";
    this.root.role = "group";
    this.root.ariaLabel = `Editor for ${name}`;
    this.root.innerHTML = TEMPLATE;
    this.#staleNotice.className = "editor-stale";
    this.#getPart("keys").id = `editor-keys-${label}`;
    this.#area = new CodeArea({
      parent: this.#getPart("code"),
      footer: this.#getPart("footer"),
      code: draft.code,
      attributes: {
        "aria-label": `Your code for ${name}`,
        "aria-describedby": this.#getPart("keys").id,
      },
      keys: {
        "Shift-Enter": () => this.#run(false),
        "Ctrl-Enter": () => this.#run(true),
        "Mod-Enter": () => this.#run(true),
      },
      onChange(code) {
        draft.write(code);
        lab.renderStatuses();
      },
    });
    this.#getPart("run").onclick = () => this.#run(false);
    this.#getPart("check").onclick = () => this.#run(true);
    this.#getPart("stop").onclick = () => lab.python.stop();
    this.#getPart("download").onclick = () => downloadCode(lab);
    this.#getPart("load").onclick = () => this.#chooseFile();
    this.#getPart("reset").onclick = () => {
      draft.replace(draft.starter);
      lab.refresh();
    };
    this.#getPart("restore").onclick = () => {
      draft.restore();
      lab.refresh();
      if (!draft.canRestore) this.#getPart("reset").focus();
    };
    // A tab that was suspended may have missed what another one saved.
    this.root.addEventListener("focusin", () => lab.refresh());
    // Scrolling or tabbing past saved code does not load Python.
    for (const type of ["beforeinput", "click"]) {
      this.#getPart("code").addEventListener(type, () => lab.python.start());
    }
    this.renderStatus();
  }

  focus() {
    this.#area.view.focus();
  }

  render() {
    this.#area.setCode(this.#exercise.draft.code);
    this.renderStatus();
  }

  renderStatus() {
    const { canRestore, isUnsaved, notice } = this.#exercise.draft;
    this.#getPart("saved").hidden = isUnsaved;
    this.#getPart("restore").hidden = !canRestore;
    // Setting the same text again would make a screen reader repeat it.
    const noticeElement = this.#getPart("notice");
    if (noticeElement.textContent !== notice) noticeElement.textContent = notice;
    const isStale = this.#isStale;
    const result = this.#getPart("result");
    result.toggleAttribute("data-stale", isStale);
    if (!isStale) this.#staleNotice.remove();
    else if (!this.#staleNotice.parentNode) result.prepend(this.#staleNotice);
  }

  get #isStale() {
    return this.#resultSources.some(
      ({ label, code }) => this.#lab.findExercise(label)?.draft.code !== code,
    );
  }

  /** @param {string} name */
  #getPart(name) {
    return /** @type {HTMLElement} */ (this.root.querySelector(`.editor-${name}`));
  }

  #chooseFile() {
    const input = document.createElement("input");
    input.type = "file";
    input.accept = ".py,.txt";
    input.onchange = async () => {
      const file = input.files?.[0];
      if (!file) return;
      const message = await loadCode(file, this.#lab, this.#exercise.label);
      this.#resultSources = [];
      this.#showResult("loaded", message);
    };
    input.click();
  }

  /** @param {boolean} check */
  #run(check) {
    if (this.#isBusy) return;
    const [lab, own] = [this.#lab, this.#exercise];
    lab.refresh();
    const sources = lab.exercises
      .slice(0, lab.exercises.indexOf(own) + 1)
      .map(({ label, draft, usesSolution }) => ({
        label,
        code: draft.code,
        useSolution: usesSolution && label !== own.label,
      }));
    const output = this.#getPart("output");
    output.replaceChildren();
    output.hidden = true;
    this.#resultSources = [];
    this.#area.markErrorLine();
    this.#setBusy(true);
    let running = own;
    this.#showResult("running", "Running…");
    this.#scrollToResult();
    lab.python.run(
      { sources, check },
      {
        onProgress: (fraction) => this.#showProgress(fraction),
        onRunning: (label) => {
          running = lab.findExercise(label) ?? own;
          this.#showResult("running", `Running ${running.name}…`);
        },
        onOutput(text) {
          output.hidden = false;
          output.append(text);
        },
        onEnd: (outcome) => {
          if (outcome.status === "stopped" && running !== own) {
            outcome.message = `It was still running your code for ${running.name}, which this uses.`;
          }
          this.#showOutcome(outcome, { sources, check });
          if (check) dispatchCheckEvent(own.label, outcome);
        },
      },
    );
  }

  /** @param {boolean} isBusy */
  #setBusy(isBusy) {
    this.#isBusy = isBusy;
    const stop = this.#getPart("stop");
    if (!isBusy && document.activeElement === stop) this.#getPart("run").focus();
    stop.toggleAttribute("disabled", !isBusy);
    // Unlike `disabled`, this lets the button that was pressed keep the focus.
    this.#getPart("run").ariaDisabled = String(isBusy);
    this.#getPart("check").ariaDisabled = String(isBusy);
  }

  /**
   * @param {Outcome} outcome
   * @param {Job} job
   */
  #showOutcome(outcome, { sources, check }) {
    const labels = [this.#exercise.label, ...(outcome.dependencyLabels ?? [])];
    this.#resultSources = sources.filter(({ label }) => labels.includes(label));
    this.#setBusy(false);
    const rerun = () => {
      // The button that was pressed is about to be removed.
      this.#getPart(check ? "check" : "run").focus();
      this.#run(check);
    };
    const status = outcome.blockers?.length ? "blocked" : outcome.status;
    this.#showResult(status, ...renderOutcome(outcome, this.#lab, rerun));
    if (!this.#isStale && status !== "blocked") this.#area.markErrorLine(outcome.line);
    if (outcome.status !== "stopped") this.#scrollToResult();
  }

  /**
   * @param {string} status
   * @param {(Node | string)[]} children
   */
  #showResult(status, ...children) {
    this.#getPart("progress").hidden = true;
    this.#getPart("result").dataset.status = status;
    this.#getPart("result").replaceChildren(...children);
    this.renderStatus();
  }

  /** A student who has scrolled away from the editor is not pulled back. */
  #scrollToResult() {
    const { top, bottom } = this.root.getBoundingClientRect();
    if (bottom < 0 || top > innerHeight) return;
    this.#getPart("result").scrollIntoView({ block: "nearest", behavior: "instant" });
  }

  /** @param {number} fraction */
  #showProgress(fraction) {
    const text = fraction < 1 ? "Downloading Python…" : "Starting Python…";
    if (this.#getPart("result").textContent !== text) this.#showResult("waiting", text);
    const bar = this.#getPart("progress");
    bar.hidden = false;
    if (fraction > 0 && fraction < 1) bar.setAttribute("value", String(fraction));
    else bar.removeAttribute("value");
  }
}

/**
 * Tell the rest of the site, with one of Verdict's statuses.
 * @param {string} label
 * @param {Outcome} outcome
 */
function dispatchCheckEvent(label, outcome) {
  let status = outcome.status === "error" ? "wrong" : outcome.status;
  if (outcome.blockers?.length || status === "stopped" || status === "failed") {
    status = "not attempted";
  }
  const detail = { label, status };
  document.dispatchEvent(new CustomEvent("forestlab:check", { detail }));
}
