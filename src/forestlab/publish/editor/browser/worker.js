// Loads Python, then runs each job. It is off the page's thread, so a loop can be ended.

import { loadPyodide } from "pyodide";

/** @type {(message: WorkerMessage) => void} */
const sendMessage = (message) => postMessage(message);
/** @type {(error: unknown) => void} */
const sendFailure = (error) => sendMessage({ type: "failed", text: String(error) });

let receivedBytes = 0;

/** @param {string} url */
async function fetchFile(url) {
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(`${url.split("/").at(-1)} gave status ${response.status}`);
  }
  return response;
}

/** @param {Response} response */
function trackProgress(response) {
  const counter = new WritableStream({
    write(chunk) {
      receivedBytes += chunk.length;
      sendMessage({ type: "progress", fraction: receivedBytes / DOWNLOAD_BYTES });
    },
  });
  return response.clone().body?.pipeTo(counter);
}

/** @param {Response} response */
function decompress({ body }) {
  return new Response(body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/**
 * @param {Response} wasm
 * @param {Promise<ArrayBuffer>} stdlib
 */
async function startPyodide(wasm, stdlib) {
  // Pyodide fetches for itself and reports no progress, so give it these responses.
  const networkFetch = fetch;
  self.fetch = async (url) =>
    String(url).endsWith(".wasm") ? wasm : new Response(await stdlib);
  const python = await loadPyodide({
    indexURL: new URL(".", location.href).href,
    lockFileContents: { info: PYODIDE_INFO, packages: {} },
  });
  self.fetch = networkFetch;
  return python;
}

/** Downloading, decompressing and compiling all overlap. */
async function downloadAndStart() {
  const [labResponse, ...responses] = await Promise.all(
    [self.name, "pyodide.asm.wasm", "stdlib.bin", "packages.bin"].map(fetchFile),
  );
  const downloads = responses.map(trackProgress);
  const headers = { "Content-Type": "application/wasm" };
  const wasm = new Response(responses[0].body, { headers });
  const [stdlib, packages] = responses.slice(1).map(decompress);
  const labJson = labResponse.text();
  const script = import(new URL("pyodide.asm.mjs", location.href).href);
  return Promise.all([
    labJson,
    packages,
    // Pyodide never settles if this fails, as it does in a browser that is too old.
    WebAssembly.compileStreaming(wasm.clone()),
    startPyodide(wasm, stdlib),
    stdlib,
    Promise.all([labJson, script, ...downloads]).then(() =>
      sendMessage({ type: "downloaded" }),
    ),
  ]);
}

async function createRunner() {
  const [labJson, packages, , python] = await downloadAndStart();
  const directory = python.runPython("import site; site.getsitepackages()[0]");
  /** @type {(path: string, content: Uint8Array | string) => void} */
  const writeFile = (path, content) => {
    python.FS.mkdirTree(python.PATH.dirname(`${directory}/${path}`));
    python.FS.writeFile(`${directory}/${path}`, content);
  };
  let offset = 0;
  for (const [path, byteCount] of PACKAGE_FILES) {
    writeFile(path, new Uint8Array(packages, offset, byteCount));
    offset += byteCount;
  }
  const { files } = /** @type {LabData} */ (JSON.parse(labJson));
  for (const [path, source] of Object.entries(files)) writeFile(path, source);
  python.runPython("import importlib; importlib.invalidate_caches()");
  /** @type {(type: "running" | "output", text: string) => void} */
  const report = (type, text) => sendMessage({ type, text });
  const checkFile = `${directory}/lab_checks.py`;
  return python.pyimport("editor_runner").Runner(labJson, checkFile, report);
}

createRunner().then((runner) => {
  self.onmessage = ({ data: job }) => {
    try {
      const outcome = JSON.parse(runner.run_job(JSON.stringify(job)));
      sendMessage({ type: "outcome", outcome });
    } catch (error) {
      sendFailure(error);
    }
  };
  sendMessage({ type: "ready" });
}, sendFailure);
