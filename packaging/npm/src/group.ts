// A signal for the process group, such as Ctrl-C, reaches this process and its child alike. The kernel
// does not mark it. So an idle member of the group, the witness, shows it by dying of it.
import { spawn } from "node:child_process";

class Witness {
  readonly #cat = spawn("/bin/sh", ["-c", "ulimit -c 0; exec /bin/cat"], { stdio: ["pipe", "pipe", "ignore"] });
  readonly #ending = new Promise<NodeJS.Signals | null>((resolve) => {
    this.#cat.on("exit", (_, signal) => resolve(signal));
    this.#cat.on("error", () => resolve(null));
  });

  /** Ends its input, and gives the signal of which it has died before it could see that. */
  dismiss(): Promise<NodeJS.Signals | null> {
    this.#cat.stdin?.destroy();
    return this.#ending;
  }
}

/** Tells a signal for the process group from one for this process. */
export class Group {
  #witness = new Witness();

  /** Whether a signal that this process has just caught was sent to the group. */
  async received(signal: NodeJS.Signals): Promise<boolean> {
    const witness = this.#witness;
    this.#witness = new Witness();
    return (await witness.dismiss()) === signal;
  }

  stop(): void {
    void this.#witness.dismiss();
  }
}
