/** The native binary's path, from the optional package that npm chose for this machine. */
export function binaryPath(): string {
  const machine = `${process.platform}-${process.arch}`;
  const name = `sitedesk-account-${machine}`;
  const own = require("../package.json") as { version: string; optionalDependencies: Record<string, string> };
  if (!(name in own.optionalDependencies)) {
    throw new Error(`there is no binary for ${machine}; there are ${Object.keys(own.optionalDependencies).join(", ")}`);
  }
  const cure = `install ${name}@${own.version} beside sitedesk-account, and do not omit optional dependencies`;
  let found: { version: string };
  try {
    found = require(`${name}/package.json`);
  } catch (cause) {
    throw new Error(`the package ${name} is not installed; ${cure}`, { cause });
  }
  if (found.version !== own.version) {
    throw new Error(`the package ${name} has version ${found.version}; ${cure}`);
  }
  return require.resolve(`${name}/bin/sitedesk-account`);
}
