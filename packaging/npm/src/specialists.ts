import { call } from "./call";
import type { Switched } from "./generated";
import { type PlatformOptions, type RootOptions, type WriteOptions, forRoot, platformFlags, rootFlags, writeFlags } from "./options";
import type { Report } from "./results";

export interface SwitchOptions extends WriteOptions, PlatformOptions {
  /** Rebuild an unreadable disabled store from the parked files. */
  resetStore?: boolean;
}

function switchFlags(options: SwitchOptions) {
  return { ...writeFlags(options), ...platformFlags(options), "reset-store": options.resetStore };
}

/** Switches a specialist off. It resolves also when only the routing lines failed: see `routingReconciled`. */
export async function disable(account: string, name: string, options: SwitchOptions = {}): Promise<Switched> {
  return call({ command: ["disable"], flags: switchFlags(options), operands: [account, name] }, options);
}

/** Switches a specialist on again. */
export async function enable(account: string, name: string, options: SwitchOptions = {}): Promise<Switched> {
  return call({ command: ["enable"], flags: switchFlags(options), operands: [account, name] }, options);
}

/** Switches a specialist off in each account of a root that has it, as one run. */
export async function disableAll(root: string, name: string, options: SwitchOptions & RootOptions = {}): Promise<Report> {
  return switchAll("disable", root, name, options);
}

/** Switches a specialist on in each account of a root that has it, as one run. */
export async function enableAll(root: string, name: string, options: SwitchOptions & RootOptions = {}): Promise<Report> {
  return switchAll("enable", root, name, options);
}

function switchAll(command: string, root: string, name: string, options: SwitchOptions & RootOptions): Promise<Report> {
  const flags = { ...switchFlags(options), all: true, ...rootFlags(options) };
  return call({ command: [command], flags, operands: [root, name] }, forRoot(options));
}

/** Reconciles an account's routing lines and nothing else. */
export async function agentsMd(account: string, options: WriteOptions = {}): Promise<Report> {
  return call({ command: ["agents-md"], flags: writeFlags(options), operands: [account] }, options);
}
