// @MARKER@

import { execFile } from "node:child_process";
import { homedir } from "node:os";

function ask(guard, payload) {
  return new Promise((resolve, reject) => {
    const child = execFile(
      guard,
      "@ARGUMENTS@".split(" "),
      { timeout: @TIMEOUT@ * 1000, windowsHide: true },
      (error, stdout) => (error ? reject(error) : resolve(stdout)),
    );
    // The guard stops reading at its size limit, and still answers.
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  }).then(JSON.parse);
}

function decide(payload) {
  return ask("shellfence", payload).catch((error) => {
    if (error.code !== "ENOENT") throw error;
    return ask(`${homedir()}/@FALLBACK@`, payload);
  });
}

// The project and the user may each have this plugin. A call that one has passed is not sent again.
const passed = (globalThis[Symbol.for("shellfence.passed")] ??= new WeakMap());

export const Shellfence = async ({ directory, worktree }) => ({
  "tool.execute.before": async (input, output) => {
    const call = JSON.stringify([input, output]);
    if (passed.get(output) === call) return;
    const reply = await decide({ directory, worktree, input, output }).catch(() => ({
      reason: "@NO_ANSWER@",
    }));
    if (reply.reason) throw new Error(reply.reason);
    passed.set(output, call);
  },
});
