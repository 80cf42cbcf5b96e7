import { type CallOptions, call, required } from "./call";
import type { GuardCheckResult, Status } from "./generated";
import {
  type AllOptions, type PlatformOptions, type RootOptions, type WriteOptions,
  allFlags, forRoot, platformFlags, rootFlags, writeFlags,
} from "./options";
import type { Report, RootStatus } from "./results";

export interface StatusOptions extends PlatformOptions {
  /** "up", "down", or the DevTools address to probe for the personal assistant. */
  chrome?: string;
}

export interface ReconcileOptions extends WriteOptions, PlatformOptions {}

/** The state of an account: its specialists, release, guard and findings. */
export async function status(account: string, options: StatusOptions = {}): Promise<Status> {
  return call({ command: ["status"], flags: { ...platformFlags(options), chrome: options.chrome }, operands: [account] }, options);
}

/** `status` for every account under a root. */
export async function statusAll(root: string, options: StatusOptions & RootOptions = {}): Promise<RootStatus> {
  const flags = { ...platformFlags(options), chrome: options.chrome, all: true, ...rootFlags(options) };
  return call({ command: ["status"], flags, operands: [root] }, forRoot(options));
}

/** Brings accounts in line. If one fails it rejects, with the whole report as the error's `result`. */
export async function reconcile(accounts: string | readonly string[], options: ReconcileOptions = {}): Promise<Report> {
  return call({ command: ["reconcile"], flags: { ...writeFlags(options), ...platformFlags(options) }, operands: [accounts].flat() }, options);
}

/** `reconcile` for every account under a root. */
export async function reconcileAll(root: string, options: ReconcileOptions & RootOptions = {}): Promise<Report> {
  const flags = { ...writeFlags(options), ...platformFlags(options), all: true, ...rootFlags(options) };
  return call({ command: ["reconcile"], flags, operands: [root] }, options);
}

/** Adds one plugin to an account or removes it, or with `all` does so across a root. */
export async function plugin(
  action: "add" | "remove",
  path: string,
  name: string,
  options: WriteOptions & PlatformOptions & AllOptions = {},
): Promise<Report> {
  if (action !== "add" && action !== "remove") throw new TypeError('plugin: the action must be "add" or "remove"');
  const flags = { ...writeFlags(options), ...platformFlags(options), ...allFlags(options) };
  return call({ command: ["plugin", action], flags, operands: [path, name] }, forRoot(options, !!options.all));
}

/** Whether an agent of the account may write each path, and by which rule. A blocked path is an answer. */
export async function guardCheck(account: string, paths: string | readonly string[], options: CallOptions = {}): Promise<GuardCheckResult> {
  return call({ command: ["guard", "check"], flags: { account: required("guard check", account) }, operands: [paths].flat(), found: 2 }, options);
}
