// The page's one Python, which runs one job at a time.

/**
 * @typedef {object} JobListener
 * @property {(fraction: number) => void} onProgress of the download, from 0 to 1
 * @property {(label: string) => void} onRunning an exercise's code has begun
 * @property {(text: string) => void} onOutput
 * @property {(outcome: Outcome) => void} onEnd
 */

const STALL_TIMEOUT_MS = 30_000;

export class Python {
  /** @type {Worker | undefined} */
  #worker;
  #workerUrl = new URL("worker.js", import.meta.url);
  #isReady = false;
  #progress = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #stallTimer;
  /** @type {{job: Job, listener: JobListener} | undefined} */
  #current;

  /** @param {string} dataUrl the URL of the lab's LabData */
  constructor(dataUrl) {
    this.dataUrl = dataUrl;
  }

  /** Start loading Python, unless that has begun. */
  start() {
    if (this.#worker) return;
    const worker = new Worker(this.#workerUrl, { type: "module", name: this.dataUrl });
    worker.onmessage = ({ data }) => this.#handleMessage(data);
    worker.onerror = (event) => this.#fail(event.message ?? "worker.js did not load.");
    this.#worker = worker;
    this.#setProgress(0);
  }

  /**
   * Run a job, in place of any that has not ended.
   * @param {Job} job
   * @param {JobListener} listener
   */
  run(job, listener) {
    if (this.#isReady) this.stop();
    else this.#endJob({ status: "stopped", message: "" });
    this.#current = { job, listener };
    this.start();
    if (this.#isReady) this.#worker?.postMessage(job);
    else listener.onProgress(this.#progress);
  }

  /** Interrupting needs headers that static hosts do not send, so end the worker. */
  stop() {
    if (!this.#current) return;
    const wasReady = this.#isReady;
    this.#terminateWorker();
    this.#endJob({ status: "stopped", message: "" });
    if (wasReady) this.start();
  }

  #terminateWorker() {
    clearTimeout(this.#stallTimer);
    if (this.#worker) this.#worker.onmessage = null;
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#isReady = false;
  }

  /** @param {number} fraction */
  #setProgress(fraction) {
    this.#progress = fraction;
    this.#current?.listener.onProgress(fraction);
    clearTimeout(this.#stallTimer);
    const cause = `No data arrived for ${STALL_TIMEOUT_MS / 1000} seconds.`;
    this.#stallTimer = setTimeout(() => this.#fail(cause), STALL_TIMEOUT_MS);
  }

  /** @param {WorkerMessage} message */
  #handleMessage(message) {
    switch (message.type) {
      case "progress":
        this.#setProgress(message.fraction);
        break;
      case "downloaded":
        this.#setProgress(1);
        clearTimeout(this.#stallTimer);
        break;
      case "ready":
        this.#isReady = true;
        if (this.#current) this.#worker?.postMessage(this.#current.job);
        break;
      case "running":
        this.#current?.listener.onRunning(message.text);
        break;
      case "output":
        this.#current?.listener.onOutput(message.text);
        break;
      case "outcome":
        this.#endJob(message.outcome);
        break;
      case "failed":
        this.#fail(message.text);
    }
  }

  /** @param {string} cause */
  #fail(cause) {
    const summary = this.#isReady
      ? "Python crashed, perhaps from too deep a recursion. The next run restarts it."
      : "Python could not be loaded. Check your connection and try again, or reload.";
    this.#terminateWorker();
    this.#endJob({ status: "failed", message: `${summary}\n${cause}` });
  }

  /** @param {Outcome} outcome */
  #endJob(outcome) {
    const current = this.#current;
    this.#current = undefined;
    current?.listener.onEnd(outcome);
  }
}
