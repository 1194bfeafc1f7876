import { execFile } from "node:child_process";
import { homedir } from "node:os";

function run(guard, options, payload, timeout) {
  return new Promise((resolve, reject) => {
    const child = execFile(
      guard,
      [..."@ARGUMENTS@".split(" "), ...options],
      { timeout, killSignal: "SIGKILL", maxBuffer: Infinity, windowsHide: true },
      (error, stdout) => (error ? reject(error) : resolve(stdout)),
    );
    // The guard stops reading at its size limit, and still answers.
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  }).then(JSON.parse);
}

function ask(options, payload, timeout = @TIMEOUT@ * 1000) {
  return run("shellfence", options, payload, timeout).catch((error) => {
    if (error.code !== "ENOENT") throw error;
    return run(`${homedir()}/@FALLBACK@`, options, payload, timeout);
  });
}

// None of these throws, since a host would then go on with what was not checked.
function guardAt(directory, timeout) {
  const send = (event, fields) => {
    const payload = { plugin_event: event, directory, ...fields };
    return ask(["--event", event], payload, timeout).catch((error) => ({
      reason:
        `Withheld: the shellfence binary ${error.killed ? "was too slow" : "is missing or failed"}, ` +
        "so this was not checked for secrets. Tell the user, who can run: shellfence doctor",
    }));
  };
  return {
    // Masks each text in an object, in place, and tells whether any changed.
    async mask(object, fields) {
      const places = textsIn(object);
      if (places.length === 0) return false;
      const texts = places.map(([holder, key]) => holder[key]);
      const reply = await send("after-tool", { ...fields, texts });
      places.forEach(([holder, key], index) => {
        const text = reply.reason ?? reply.texts?.[index] ?? texts[index];
        if (text !== texts[index]) holder[key] = text;
      });
      return Boolean(reply.reason ?? reply.texts);
    },
    // Why an attached file may not be shown, if it may not.
    refusal: async (file) => (await send("prompt", { file })).reason,
    briefing: async () => (await send("session-start")).context,
  };
}

// Fields by which the host finds its way, which hold nothing that a tool printed.
const SHAPE = /^(type|mime|mimeType|mediaType|id|sessionID|sessionId|messageID)$/;

// Where each text is, at any depth. A picture is no text.
function textsIn(object) {
  const places = [];
  const holders = new Set([object]);
  for (const holder of holders) {
    if (!holder || holder.type === "image" || ArrayBuffer.isView(holder)) continue;
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value === "object") holders.add(value);
      if (typeof value !== "string" || value === "") continue;
      const isShape = SHAPE.test(key) && (holder.type !== undefined || key === "sessionId");
      const isPicture = key === "url" && /^data:(image\/|application\/pdf)/.test(value);
      if (!isShape && !isPicture) places.push([holder, key]);
    }
  }
  return places;
}
