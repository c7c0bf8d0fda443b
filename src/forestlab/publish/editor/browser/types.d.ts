// What bundle.js supplies.
declare const DOWNLOAD_BYTES: number;
declare const PACKAGE_FILES: [path: string, byteCount: number][];
declare const PYODIDE_INFO: import("pyodide").Lockfile["info"];
declare module "*.css" {
  const text: string;
  export default text;
}

/** What lab_data.py writes. */
interface LabData {
  exercises: {
    label: string;
    name: string;
    checkLabel: string;
    /** The page's definitions since the previous editor. Each has code or a reason. */
    definitions: { name: string; code: string; reason: string }[];
    /** Empty unless it is released. */
    solution: string;
  }[];
  /** The names that the page defines after its last editor. */
  laterNames: string[];
  /** Python modules, by path. */
  files: Record<string, string>;
}

/** The stored format: see docs/editor.md. */
interface StoredRecord {
  version?: number;
  code?: string;
  starter?: string;
  beforeReset?: string;
  olderBackups?: string[];
  savedAt?: number;
}

/** Run the last of `sources`; the others are the lab's earlier exercises. */
interface Job {
  sources: { label: string; code: string; useSolution: boolean }[];
  check: boolean;
}

/** An earlier exercise that the code uses, and that does not pass its check. */
interface Blocker {
  label: string;
  problem: string;
  hasSolution: boolean;
}

interface Outcome {
  status: "ran" | "error" | "right" | "wrong" | "not attempted" | "stopped" | "failed";
  message: string;
  /** The line of this exercise at which it failed. */
  line?: number | null;
  /** Why a name or a module is unavailable. */
  explanation?: string;
  blockers?: Blocker[];
  /** The earlier exercises that were run. */
  dependencyLabels?: string[];
}

type WorkerMessage =
  | { type: "progress"; fraction: number }
  | { type: "downloaded" }
  | { type: "ready" }
  | { type: "running" | "output"; text: string }
  | { type: "outcome"; outcome: Outcome }
  | { type: "failed"; text: string };
