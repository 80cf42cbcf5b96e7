import { type CallOptions, call, required } from "./call";
import type { Json, Setting, SettingChange, SettingsApplied, SettingsLint, SettingsList, SettingsVerdict } from "./generated";
import { type RootOptions, type WriteOptions, forRoot, rootFlags, writeFlags } from "./options";
import type { RootSetting } from "./results";

export interface SettingsOptions extends CallOptions {
  /** The account whose contract classes the settings; by default the one that holds the files. */
  account?: string;
  /** The contract, for files outside any account. */
  contract?: string;
}

export interface SetSettingOptions extends WriteOptions {
  /** The user's answer about a consent key. "no" also returns it to its default. */
  consent?: "yes" | "no";
}

export interface ApplySettingsOptions extends WriteOptions {
  /** The guarded keys whose change a person has confirmed. */
  confirm?: readonly string[];
}

/** A settings file: its path, or its text. */
export type SettingsFile = string | { text: string };

function inAccount(command: string, account: string, flags = {}) {
  return { command: ["settings", command], flags: { ...flags, account: required(`settings ${command}`, account) } };
}

/** To the command, "-" is standard input. */
const path = (name: string) => (name === "-" ? "./-" : name);

function operandAndInput(command: string, file: SettingsFile): [string, string] {
  if (typeof file === "string") return [path(file), ""];
  if (typeof file?.text !== "string") throw new TypeError(`settings ${command}: the edit must be a path or { text }`);
  return ["-", file.text];
}

/** One setting, or a group of them as a map. */
export async function getSetting(account: string, key: string, options: CallOptions = {}): Promise<Setting> {
  return call({ ...inAccount("get", account), operands: [key] }, options);
}

/** One setting in every account under a root. */
export async function getSettingAll(root: string, key: string, options: RootOptions = {}): Promise<RootSetting> {
  const flags = { all: required("settings get", root), ...rootFlags(options) };
  return call({ command: ["settings", "get"], flags, operands: [key] }, forRoot(options));
}

/** Every setting of an account. */
export async function listSettings(account: string, options: CallOptions = {}): Promise<SettingsList> {
  return call(inAccount("list", account), options);
}

/**
 * Changes one setting, as an agent may. A string is read as YAML unless the setting takes text.
 * It rejects with the code "guarded" or "needs-consent"; the error's `result` then has the reason or the question.
 */
export async function setSetting(account: string, key: string, value: Json, options: SetSettingOptions = {}): Promise<SettingChange> {
  const text: string | undefined = typeof value === "string" ? value : JSON.stringify(value);
  if (text === undefined) throw new TypeError("settings set: the value must be JSON");
  return call({ ...inAccount("set", account, { ...writeFlags(options), consent: options.consent }), operands: [key], value: text }, options);
}

/** Returns one setting to its default. A guarded one rejects with the code "guarded". */
export async function unsetSetting(account: string, key: string, options: WriteOptions = {}): Promise<SettingChange> {
  return call({ ...inAccount("unset", account, writeFlags(options)), operands: [key] }, options);
}

/**
 * Saves a whole settings file for a person. If it changes guarded keys that are not in `confirm`,
 * it rejects with the code "guarded", and `guarded` in the error's `result` lists them.
 */
export async function applySettings(account: string, edited: SettingsFile, options: ApplySettingsOptions = {}): Promise<SettingsApplied> {
  const [operand, input] = operandAndInput("apply", edited);
  return call({ ...inAccount("apply", account, { ...writeFlags(options), confirm: options.confirm }), operands: [operand], input }, options);
}

/** Which guarded settings differ between the saved file and an edit. A saved file that does not exist counts as empty. */
export async function checkSettings(
  saved: string,
  edited: SettingsFile,
  { account, contract, ...options }: SettingsOptions = {},
): Promise<SettingsVerdict> {
  const [operand, input] = operandAndInput("check", edited);
  return call({ command: ["settings", "check"], flags: { account, contract }, operands: [path(saved), operand], input }, options);
}

/** The defects of an account's contract and defaults. */
export async function lintSettings(account: string, options: CallOptions = {}): Promise<SettingsLint> {
  return call(inAccount("lint", account), options);
}
