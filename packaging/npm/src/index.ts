// The calls that an admin route needs. Each runs the native binary and returns its JSON.
export { binaryPath } from "./binary";
export { SitedeskError, type CallOptions } from "./call";
export type { AllOptions, PlatformOptions, RootOptions, WriteOptions } from "./options";
export type * from "./generated";
export type * from "./results";
export * from "./accounts";
export * from "./list";
export * from "./customers";
export * from "./records";
export * from "./releases";
export * from "./run";
export * from "./settings";
export * from "./specialists";
