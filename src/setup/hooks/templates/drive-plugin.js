// Calls a plugin as its host does, and prints what the host would be left with.
import { readFileSync } from "node:fs";

const plugin = await import("data:text/javascript;base64," + readFileSync(process.argv[1], "base64"));
const call = JSON.parse(readFileSync(0, "utf8"));
let outcome;
if (call.toolCall) {
  outcome = (await plugin.default.hooks.afterTool(call)) ?? call;
} else if (call.output.args) {
  const before = (await plugin.Shellfence(call))["tool.execute.before"];
  const denial = (error) => ({ decision: "deny", reason: error.message });
  outcome = await before(call.input, call.output).then(() => ({}), denial);
} else {
  await (await plugin.Shellfence(call))["tool.execute.after"](call.input, call.output);
  outcome = call.output;
}
console.log(JSON.stringify(outcome));
