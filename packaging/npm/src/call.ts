import { execFile } from "node:child_process";
import { binaryPath } from "./binary";

/** What every call takes. */
export interface CallOptions {
  /** Milliseconds until the command is stopped. The default, 10,000, outlasts its wait for a lock. */
  timeout?: number;
  /** Gets each log line, without its line end, once the command has ended. */
  log?: (line: string) => void;
  /** The program to run, in place of the one that npm installed. */
  binary?: string;
}

/** A call that failed, in whole or in part. */
export class SitedeskError extends Error {
  override readonly name = "SitedeskError";
  /** The command's exit code; null if it did not start or was killed. */
  readonly exitCode: number | null;
  readonly timedOut: boolean;
  readonly stderr: string;
  /** The JSON that the command printed all the same, such as a report in which one account failed. */
  readonly result: unknown;

  constructor(
    message: string,
    details: Pick<SitedeskError, "exitCode" | "timedOut" | "stderr" | "result">,
    options?: { cause?: unknown },
  ) {
    super(message, options);
    this.exitCode = details.exitCode;
    this.timedOut = details.timedOut;
    this.stderr = details.stderr;
    this.result = details.result;
  }
}

type Flags = Record<string, string | number | boolean | readonly string[] | undefined>;

const defaultTimeout = 10_000;
/** After SIGTERM the command finishes the accounts in hand and reports. It gets this long. */
const grace = 1_000;
const longestTimeout = 2 ** 31 - 1 - grace;
/** Exit 3 is an answer, not a failure: a check found something. */
const answers = [0, 3];

/** Runs one command and returns its JSON. No value or operand can turn into a flag. */
export function call<T>(
  command: string[],
  flags: Flags,
  operands: readonly string[],
  options: CallOptions,
  input = "",
): Promise<T> {
  return new Promise((resolve, reject) => {
    const { timeout = defaultTimeout, binary = binaryPath(), log } = options;
    if (!Number.isInteger(timeout) || timeout <= 0 || timeout > longestTimeout) {
      throw new RangeError(`timeout is ${timeout}; give a whole number of milliseconds from 1 to ${longestTimeout}`);
    }
    // execFile would send undefined as the name "undefined".
    if (operands.some((operand) => typeof operand !== "string" || operand === "")) {
      throw new TypeError(`${command.join(" ")}: each path and name must be a string that is not empty`);
    }
    const args = [...command, "--json", ...flagArguments(flags), "--", ...operands];
    const limits = { timeout: timeout + grace, killSignal: "SIGKILL", maxBuffer: 256 << 20 } as const;
    let timedOut = false;
    const child = execFile(binary, args, limits, (error, stdout, stderr) => {
      clearTimeout(timer);
      try {
        if (log) stderr.split("\n").filter(Boolean).forEach((line) => log(line));
      } catch (thrown) {
        return reject(thrown);
      }
      const result = parse(stdout);
      const exitCode = !error ? 0 : typeof error.code === "number" ? error.code : null;
      if (result !== undefined && exitCode !== null && answers.includes(exitCode)) return resolve(result as T);
      const reason = timedOut
        ? `stopped after ${timeout} ms`
        : (failureIn(result) || stderr.trim() || error?.message || "it printed no JSON");
      const message = `sitedesk-account ${command.join(" ")}: ${reason}`;
      reject(new SitedeskError(message, { exitCode, timedOut, stderr, result }, error ? { cause: error } : {}));
    });
    const timer = setTimeout(() => (timedOut = child.kill("SIGTERM")), timeout);
    // A command that ends without reading its input has an error of its own to give.
    child.stdin?.on("error", () => {}).end(input);
  });
}

function flagArguments(flags: Flags): string[] {
  return Object.entries(flags).flatMap(([name, value]) =>
    value === undefined || value === false ? [] : [value].flat().map((one) => `--${name}=${one}`),
  );
}

function parse(stdout: string): unknown {
  try {
    return JSON.parse(stdout);
  } catch {
    return undefined;
  }
}

/** The error of a document's first failed account, which says more than the count in that of the whole call. */
function failureIn(result: unknown): string | undefined {
  const document = result as { error?: string; accounts?: { error?: string }[] } | null | undefined;
  return document?.accounts?.find((account) => account.error)?.error || document?.error;
}
