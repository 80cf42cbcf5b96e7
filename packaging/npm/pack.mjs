// Packs the main package and one for each binary. Run in a built copy of this folder:
//   node pack.mjs VERSION OUT BINARY...
// where each binary's name ends in _GOOS_GOARCH.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";

const [version, out, ...binaries] = process.argv.slice(2);
const { devDependencies: _, ...main } = JSON.parse(readFileSync("package.json", "utf8"));

function pack(dir, manifest) {
  writeFileSync(`${dir}/package.json`, JSON.stringify(manifest, null, 2) + "\n");
  execFileSync("npm", ["pack", "--loglevel=warn", `--pack-destination=${out}`], { cwd: dir, stdio: "inherit" });
}

const optionalDependencies = {};
for (const binary of binaries) {
  const [os, goarch] = binary.split("_").slice(-2);
  const cpu = goarch === "amd64" ? "x64" : goarch;
  const name = `${main.name}-${os}-${cpu}`;
  mkdirSync(`${name}/bin`, { recursive: true });
  copyFileSync(binary, `${name}/bin/${main.name}`);
  chmodSync(`${name}/bin/${main.name}`, 0o755);
  const description = `The ${main.name} binary for ${os} on ${cpu}`;
  pack(name, { name, version, description, os: [os], cpu: [cpu], files: ["bin"], preferUnplugged: true });
  optionalDependencies[name] = version;
}
chmodSync(main.bin[main.name], 0o755);
pack(".", { ...main, version, optionalDependencies });
