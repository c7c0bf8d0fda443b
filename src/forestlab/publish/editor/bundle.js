// Makes dist/, which the site serves, from browser/, python/, node_modules/ and wheels/.

import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { loadPyodide } from "pyodide";

const PYODIDE = "node_modules/pyodide";
const readText = (path) => fs.readFileSync(path, "utf8");

/** Writes Python and numpy, and returns the list of files in packages.bin. */
async function packPython() {
  for (const name of ["pyodide.asm.mjs", "pyodide.asm.wasm"]) {
    fs.copyFileSync(`${PYODIDE}/${name}`, `dist/${name}`);
  }
  const python = await loadPyodide();
  const [wheel] = fs.readdirSync("wheels");
  const packages = {
    "numpy.whl": `wheels/${wheel}`,
    ...Object.fromEntries(fs.readdirSync("python").map((n) => [n, `python/${n}`])),
  };
  const inputs = { ...packages, "source.zip": `${PYODIDE}/python_stdlib.zip` };
  for (const [name, path] of Object.entries(inputs)) {
    python.FS.writeFile(name, fs.readFileSync(path));
  }
  python.runPython(readText("precompile.py"));
  const call = (name, ...args) => python.globals.get(name)(...args);
  call("write_zip", "stdlib.bin", "source.zip");
  const files = call("write_concatenation", "packages.bin", ...Object.keys(packages));
  // The browser's own gunzip is several times as fast as Python's. The suffix is not
  // .gz, which some servers would declare as a content encoding.
  for (const name of ["stdlib.bin", "packages.bin"]) {
    fs.writeFileSync(`dist/${name}`, gzipSync(python.FS.readFile(name)));
  }
  return { packageFiles: files, numpyLicences: call("read_licences", "numpy.whl") };
}

/** Writes the scripts and styles, and returns the npm packages that they hold. */
async function bundleScripts(packageFiles) {
  const bytes = ["pyodide.asm.wasm", "stdlib.bin", "packages.bin"]
    .map((name) => fs.statSync(`dist/${name}`).size)
    .reduce((sum, size) => sum + size);
  const { info } = JSON.parse(readText(`${PYODIDE}/pyodide-lock.json`));
  const common = { bundle: true, minify: true, outdir: "dist" };
  // A classic script, because a page opened from a file cannot load a module.
  await build({
    ...common,
    entryPoints: ["browser/loader.js", "browser/loader.css"],
  });
  const { metafile } = await build({
    ...common,
    entryPoints: ["browser/editor.js", "browser/worker.js"],
    format: "esm",
    metafile: true,
    loader: { ".css": "text" },
    external: ["node:*", "ws"],
    banner: { js: "/* Licences: see LICENCES.txt beside this file. */" },
    define: {
      DOWNLOAD_BYTES: String(bytes),
      PACKAGE_FILES: packageFiles,
      PYODIDE_INFO: JSON.stringify(info),
    },
  });
  const directories = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  return new Set(directories);
}

fs.mkdirSync("dist", { recursive: true });
const { packageFiles, numpyLicences } = await packPython();
const packages = await bundleScripts(packageFiles);
packages.delete(PYODIDE); // It ships no licence file, so licences/ has its texts.
const licences = [
  ...fs.readdirSync("licences").map((name) => [name, readText(`licences/${name}`)]),
  ["numpy", numpyLicences],
  ...[...packages].map((directory) => [
    directory.replace("node_modules/", ""),
    readText(`${directory}/LICENSE`),
  ]),
];
fs.writeFileSync(
  "dist/LICENCES.txt",
  licences.map(([name, text]) => `==== ${name} ====\n\n${text}`).join("\n\n"),
);
