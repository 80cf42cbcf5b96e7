// Accounts from a list of customers.
import { call, required } from "./call";
import type { ListSummary } from "./generated";
import { type PlatformOptions, type WriteOptions, forRoot, platformFlags, writeFlags } from "./options";
import type { Report } from "./results";

/** One row of a list. What it leaves out stays as it is. */
export interface Customer {
  /** The name of the account's directory. */
  account: string;
  role?: "house" | "client";
  tier?: string;
  /** The whole list. A new account without one has all of the platform's. */
  plugins?: readonly string[];
  /** "USER" or "USER:GROUP", for a server that runs as root. */
  owner?: string;
  /** Any other key is a value, if the platform needs it. */
  [value: string]: string | number | readonly string[] | null | undefined;
}

export interface ListOptions extends WriteOptions, PlatformOptions {
  /** Refuse to create accounts on any other release. */
  expect?: string;
  /** The owner of each new account whose row names none. */
  owner?: string;
  /** A program for the hooks to run, in place of the root's copy. */
  guardBin?: string;
  /** How many accounts to work on at once. */
  jobs?: number;
}

export interface ListReport extends Report {
  summary: ListSummary;
}

/**
 * Creates the accounts that a root lacks and sets the profile of the others, as one run. `list` is the
 * customers, or the path of a CSV or JSON file. If any row is wrong, it rejects and nothing is written.
 */
export async function provisionList(root: string, list: string | readonly Customer[], options: ListOptions = {}): Promise<ListReport> {
  const { expect, owner, jobs } = options;
  const [from, input] = Array.isArray(list) ? ["-", JSON.stringify(list)] : [required("provision", list as string), undefined];
  const flags = { ...writeFlags(options), ...platformFlags(options), from, expect, owner, jobs, "guard-bin": options.guardBin };
  return call({ command: ["provision"], flags, operands: [root], input }, forRoot(options));
}
