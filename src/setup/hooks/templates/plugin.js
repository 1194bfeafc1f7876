// @MARKER@

import { fileURLToPath } from "node:url";
@ASK@

// The project and the user may each have this plugin. A call that one has passed is not sent again.
const passed = (globalThis[Symbol.for("shellfence.passed")] ??= new WeakMap());

// The host puts a part that starts like this before the text of each attached file.
const ATTACHED = "Called the Read tool with the following input: ";

function attachedPath(part) {
  try {
    if (part.type === "file") return fileURLToPath(part.url);
    if (!part.synthetic || !part.text.startsWith(ATTACHED)) return undefined;
    const input = part.text.slice(ATTACHED.length);
    // For a picture the host does not escape the path.
    return input.includes('\\"') || input.includes("\\\\")
      ? JSON.parse(input).filePath
      : input.split('"')[3];
  } catch {
    return undefined;
  }
}

// Puts the reason in place of each part that comes from a file which may not be read.
async function dropProtected(guard, parts) {
  let reason;
  for (const [index, part] of parts.entries()) {
    const file = attachedPath(part);
    if (file) reason = await guard.refusal(file);
    else if (!part.synthetic && part.type !== "file") reason = undefined;
    if (!reason) continue;
    const { id, messageID, sessionID } = part;
    parts[index] = { id, messageID, sessionID, type: "text", synthetic: true, text: reason };
  }
}

export const Shellfence = async ({ directory, worktree }) => {
  const guard = guardAt(directory);
  const checkedParts = new Set();
  let briefing;
  return {
    "tool.execute.before": async (input, output) => {
      const call = JSON.stringify([input, output]);
      if (passed.get(output) === call) return;
      const reply = await ask(["--masked"], { directory, worktree, input, output }).catch(() => ({
        reason: "@NO_ANSWER@",
      }));
      if (reply.reason) throw new Error(reply.reason);
      passed.set(output, call);
    },
    "tool.execute.after": async (input, output) => {
      await guard.mask(output, { tool_input: { workdir: input.args?.workdir } });
    },
    "chat.message": async (_, { parts }) => {
      await dropProtected(guard, parts);
      await guard.mask(parts.filter((part) => part.synthetic));
    },
    // A tool that throws or is interrupted skips the hook above, and the model still gets its text.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const failed = messages
        .flatMap((message) => message.parts)
        .filter((part) => part.state?.status === "error" && !checkedParts.has(part.id));
      const texts = failed.map(({ state }) => ({ error: state.error, output: state.metadata?.output }));
      if (!(await guard.mask(texts))) return failed.forEach((part) => checkedParts.add(part.id));
      failed.forEach(({ state }, index) => {
        state.error = texts[index].error;
        if (texts[index].output) state.metadata.output = texts[index].output;
      });
    },
    "experimental.chat.system.transform": async (_, { system }) => {
      const text = await (briefing ??= guard.briefing());
      if (text && !system.includes(text)) system.push(text);
    },
  };
};
