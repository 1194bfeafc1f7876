//! The plugins that `init` writes, with their hosts' callbacks played by Node.

use std::fs;
use std::os::unix::fs::symlink;

use crate::after_tool::{VALUE, project};
use crate::common::skip;
use crate::{BINARY, text};

const CLINE: &str = r#"
const { default: plugin } = await import("./plugin.mjs");
const [value, directory] = process.argv.slice(2);
const result = { output: [{ query: "ls", result: `key ${value}`, success: true }] };
const file = (path, content) => ({ type: "file", path: `${directory}/${path}`, content });
const messages = [{ role: "user", content: [file(".env", "A=b"), file("copy.txt", value)] }];
const after = await plugin.hooks.afterTool({ result });
const request = await plugin.hooks.beforeModel({ request: { messages } });
const attached = request.messages[0].content.map((part) => part.content);
console.log(JSON.stringify([...attached, after.result.output[0].result]));
"#;

const OPENCODE: &str = r#"
const { Shellfence } = await import("./plugin.mjs");
const [value, directory] = process.argv.slice(2);
const hooks = await Shellfence({ directory, worktree: directory });
const part = (text) => ({ type: "text", synthetic: true, text });
const file = (path, text) => [
  part(`Called the Read tool with the following input: {"filePath":"${directory}/${path}"}`),
  part(text),
  { type: "file", mime: "text/plain", url: `file://${directory}/${path}` },
];
const parts = [...file(".env", "A=b"), ...file("copy.txt", value)];
await hooks["chat.message"]({}, { parts });
const result = { content: [{ type: "text", text: `key ${value}` }] };
await hooks["tool.execute.after"]({ tool: "server_tool", args: {} }, result);
const state = { status: "error", error: `key ${value}` };
const messages = [{ parts: [{ id: "1", type: "tool", state }] }];
await hooks["experimental.chat.messages.transform"]({}, { messages });
console.log(JSON.stringify([parts[1].text, parts[4].text, result.content[0].text, state.error]));
"#;

/// For each plugin, what the model gets of a protected file, of a copy, and of each tool's output.
fn shown(has_binary: bool) -> Vec<Vec<String>> {
    let plugins = [("cline", ".cline", CLINE), ("opencode", ".opencode", OPENCODE)];
    let play = |(host, folder, script)| {
        let sample = project();
        assert!(sample.shellfence(&["init", "--host", host, "--yes"], "").status.success());
        let plugin = sample.root.join(folder).join("plugins/shellfence.js");
        sample.write("plugin.mjs", fs::read(plugin).unwrap()).write("host.mjs", script);
        let launch = sample.home.join(format!(".local/share/shellfence/{host}/launch"));
        fs::remove_file(&launch).unwrap();
        if has_binary {
            symlink(BINARY, launch).unwrap();
        }
        let output = sample.program("node").args(["host.mjs", VALUE, &sample.cwd()]).unwrap();
        serde_json::from_str(text(&output.stdout)).unwrap()
    };
    plugins.map(play).into()
}

#[test]
fn a_plugin_drops_a_protected_file_and_masks_the_rest() {
    let Some(_) = skip::unless_installed("node") else { return };
    for shown in shown(true) {
        assert!(shown[0].contains(".env may not be read"), "{shown:?}");
        assert_eq!(shown[1], "<masked:API_KEY>");
        assert!(shown[2..].iter().all(|output| output == "key <masked:API_KEY>"), "{shown:?}");
    }
}

#[test]
fn a_plugin_withholds_everything_if_the_binary_is_missing() {
    let Some(_) = skip::unless_installed("node") else { return };
    for text in shown(false).concat() {
        assert!(text.starts_with("Withheld: the shellfence binary is missing"), "{text}");
    }
}
