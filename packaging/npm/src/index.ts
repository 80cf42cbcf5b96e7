// The calls that an admin route needs. Each runs the native binary and returns its JSON.
import { call, type CallOptions } from "./call";
import type { Report, SettingsVerdict, Status, Switched } from "./results";

export { binaryPath } from "./binary";
export { SitedeskError, type CallOptions } from "./call";
export type * from "./results";

export interface WriteOptions extends CallOptions {
  /** Say what would change, and write nothing. */
  dryRun?: boolean;
  /** Milliseconds to wait for an account's lock; 5,000 by default. */
  lockTimeout?: number;
}

export interface SwitchOptions extends WriteOptions {
  /** The platform directory; by default SITEDESK_PLATFORM. */
  platform?: string;
  /** Rebuild an unreadable disabled store from the parked files. */
  resetStore?: boolean;
}

export interface StatusOptions extends CallOptions {
  /** The platform directory; by default SITEDESK_PLATFORM. */
  platform?: string;
  /** "up", "down", or the DevTools address to probe for the personal assistant. */
  chrome?: string;
}

export interface ReconcileOptions extends WriteOptions {
  /** The platform directory; by default SITEDESK_PLATFORM. */
  platform?: string;
  /** Give each account's change as a unified diff, and write nothing. */
  diff?: boolean;
}

export interface RootOptions extends CallOptions {
  /** Globs of directory names to leave out. */
  exclude?: readonly string[];
}

export interface SettingsOptions extends CallOptions {
  /** The account whose contract classes the settings; by default the one that holds the files. */
  account?: string;
  /** The contract, for files outside any account. */
  contract?: string;
}

function writeFlags({ dryRun, lockTimeout }: WriteOptions) {
  return { "dry-run": dryRun, "lock-timeout": lockTimeout === undefined ? undefined : `${lockTimeout}ms` };
}

function switchFlags(options: SwitchOptions) {
  return { ...writeFlags(options), platform: options.platform, "reset-store": options.resetStore };
}

function reconcileFlags(options: ReconcileOptions) {
  return { ...writeFlags(options), platform: options.platform, diff: options.diff };
}

/** Switches a specialist off. It resolves also when only the routing lines failed: see `routingReconciled`. */
export function disable(account: string, name: string, options: SwitchOptions = {}): Promise<Switched> {
  return call(["disable"], switchFlags(options), [account, name], options);
}

/** Switches a specialist on again. */
export function enable(account: string, name: string, options: SwitchOptions = {}): Promise<Switched> {
  return call(["enable"], switchFlags(options), [account, name], options);
}

/** The state of each specialist of an account. */
export function status(account: string, options: StatusOptions = {}): Promise<Status> {
  return call(["status"], { platform: options.platform, chrome: options.chrome }, [account], options);
}

/** Reconciles an account's routing lines and nothing else. */
export function agentsMd(account: string, options: WriteOptions = {}): Promise<Report> {
  return call(["agents-md"], writeFlags(options), [account], options);
}

/** Brings accounts in line. If one fails it rejects, with the whole report as the error's `result`. */
export function reconcile(accounts: string | readonly string[], options: ReconcileOptions = {}): Promise<Report> {
  return call(["reconcile"], reconcileFlags(options), [accounts].flat(), options);
}

/** `reconcile` for every account under a root. */
export function reconcileAll(root: string, options: ReconcileOptions & RootOptions = {}): Promise<Report> {
  return call(["reconcile"], { ...reconcileFlags(options), all: true, exclude: options.exclude }, [root], options);
}

/**
 * The gate for a settings page: which guarded settings differ between the saved file and an edit,
 * given as a file or as text. A saved file that does not exist counts as empty.
 */
export async function checkSettings(
  saved: string,
  edited: string | { text: string },
  { account, contract, ...options }: SettingsOptions = {},
): Promise<SettingsVerdict> {
  const file = (name: string) => (name === "-" ? "./-" : name); // to the command, "-" is standard input
  const [operand, input] = typeof edited === "string" ? [file(edited), ""] : ["-", edited.text];
  if (typeof input !== "string") throw new TypeError("settings check: the edit must be a path or { text }");
  return call(["settings", "check"], { account, contract }, [file(saved), operand], options, input);
}
