// @MARKER@

@ASK@

// Cline gives a plugin three seconds, and then goes on with what was not checked.
const PATIENCE = 2400;

let directory = process.cwd();
const guard = () => guardAt(directory, PATIENCE);

// The host sends each attached file again with every request, so what came of it is kept for a run.
const checked = new Map();

async function checkAttached(part) {
  const { path, content } = part;
  const key = `${path}\0${content}`;
  if (!checked.has(key)) {
    const text = { content };
    const [reason] = await Promise.all([guard().refusal(path), guard().mask(text)]);
    checked.set(key, reason ?? text.content);
  }
  part.content = checked.get(key);
  return part.content !== content;
}

export default {
  name: "shellfence",
  manifest: { capabilities: ["hooks", "rules"] },
  setup(api, context) {
    directory = context?.cwd ?? context?.workspaceInfo?.rootPath ?? directory;
    api.registerRule({ id: "shellfence", content: async () => (await guard().briefing()) ?? "" });
  },
  hooks: {
    beforeRun: () => checked.clear(),
    afterTool: async ({ result }) => ((await guard().mask(result)) ? { result } : undefined),
    async beforeModel({ request: { messages } }) {
      const parts = messages.flatMap((message) => message.content);
      const files = parts.filter((part) => part.type === "file");
      const changed = await Promise.all(files.map(checkAttached));
      return changed.includes(true) ? { messages } : undefined;
    },
  },
};
