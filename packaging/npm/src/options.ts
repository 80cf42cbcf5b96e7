// The options that several calls share, and the flags that they become.
import type { CallOptions, Flags } from "./call";
import type { FindingKind } from "./generated";

export interface WriteOptions extends CallOptions {
  /** Say what would change, and write nothing. */
  dryRun?: boolean;
  /** Give the change as a unified diff, and write nothing. */
  diff?: boolean;
  /** Milliseconds to wait for an account's lock; 5,000 by default. */
  lockTimeout?: number;
  /** Who asked for it, for the audit trail. Without it, the trail names the server's own user. */
  actor?: string;
  /** The reason, for the audit trail. */
  why?: string;
}

export interface PlatformOptions extends CallOptions {
  /** The platform directory; by default SITEDESK_PLATFORM. */
  platform?: string;
  /** In place of `platform`, a release that the root has stored: its id, or "current". */
  release?: string;
}

export interface RootOptions extends CallOptions {
  /** Globs of directory names to leave out. */
  exclude?: readonly string[];
  /** Globs of the directory names to take. */
  only?: readonly string[];
  /** Take the accounts that have, for each key given, one of its values. */
  where?: Partial<Record<"role" | "tier" | "plugin" | "release", string | readonly string[]>> & {
    suspended?: boolean;
    /** A kind of finding that `status` reports. */
    finding?: FindingKind | readonly FindingKind[];
  };
  /** How many accounts to work on at once. */
  jobs?: number;
}

export interface AllOptions extends RootOptions {
  /** The path is a root: take every account in it, or those that the other options choose. */
  all?: boolean;
}

export function writeFlags({ dryRun, diff, lockTimeout, actor, why }: WriteOptions): Flags {
  return { "dry-run": dryRun, diff, "lock-timeout": lockTimeout === undefined ? undefined : `${lockTimeout}ms`, actor, why };
}

export function platformFlags({ platform, release }: PlatformOptions): Flags {
  return { platform, release };
}

export function rootFlags({ exclude, only, where = {}, jobs }: RootOptions): Flags {
  // With no flag the command takes every account, which is the opposite of an empty choice.
  if ([only, ...Object.values(where)].some((choice) => Array.isArray(choice) && choice.length === 0)) {
    throw new TypeError("an empty list in `only` or `where` chooses no account; leave it out to take all");
  }
  const conditions = Object.entries(where).flatMap(([key, values = []]) => [values].flat().map((value) => `${key}=${value}`));
  return { exclude, only, where: conditions, jobs };
}

export function allFlags(options: AllOptions): Flags {
  return { all: options.all, ...rootFlags(options) };
}

/** The options of a call over a root, which may take far longer than one on an account. */
export function forRoot(options: CallOptions, isRoot = true): CallOptions {
  return isRoot ? { ...options, timeout: options.timeout ?? 600_000 } : options;
}

/** Values as the `KEY=TEXT` that `--value` takes. */
export function valueFlags(values: Readonly<Record<string, string>> = {}): string[] {
  return Object.entries(values).map(([name, text]) => {
    if (name.includes("=") || typeof text !== "string") {
      throw new TypeError(`the value ${JSON.stringify(name)} needs a name without "=", and a string`);
    }
    return `${name}=${text}`;
  });
}
