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
  const harmless = new Set();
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
    // The model also gets text that skips `tool.execute.after`: that of a tool which throws or is
    // interrupted, and of a command that the user runs.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const parts = messages.flatMap((message) => message.parts);
      const unchecked = parts.filter((part) => part.type === "tool" && !harmless.has(part.id));
      const texts = unchecked.map(({ state }) => ({
        output: state.output,
        error: state.error,
        soFar: state.status === "error" ? state.metadata?.output : undefined,
      }));
      const before = texts.map((text) => JSON.stringify(text));
      await guard.mask(texts);
      unchecked.forEach(({ id, state }, index) => {
        const { output, error, soFar } = texts[index];
        const hasEnded = state.status === "completed" || state.status === "error";
        if (hasEnded && JSON.stringify(texts[index]) === before[index]) harmless.add(id);
        if (output) state.output = output;
        if (error) state.error = error;
        if (soFar) state.metadata.output = soFar;
      });
    },
    "experimental.chat.system.transform": async (_, { system }) => {
      const text = await (briefing ??= guard.briefing());
      if (text && !system.includes(text)) system.push(text);
    },
  };
};
