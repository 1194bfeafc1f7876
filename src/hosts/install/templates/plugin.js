// @MARKER@

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";

const guard = @GUARD@;

function decide(payload) {
  return new Promise((resolve, reject) => {
    const child = execFile(
      existsSync(guard) ? guard : "shellfence",
      "@ARGUMENTS@".split(" "),
      { timeout: @TIMEOUT@ * 1000, windowsHide: true },
      (error, stdout) => (error ? reject(error) : resolve(stdout)),
    );
    // The guard stops reading at its size limit, and still answers.
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  }).then(JSON.parse);
}

export const Shellfence = async ({ directory, worktree }) => ({
  "tool.execute.before": async (input, output) => {
    const reply = await decide({ directory, worktree, input, output }).catch(() => ({
      reason: "@NO_ANSWER@",
    }));
    if (reply.reason) throw new Error(reply.reason);
  },
});
