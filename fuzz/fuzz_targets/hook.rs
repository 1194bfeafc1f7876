//! The whole hook. Input that starts with `{` is a payload; any other is a command, whose first
//! byte chooses the shell: `0` for bash, and so on.

#![no_main]

use serde_json::{Value, json};
use shellfence::hosts::Hook;
use shellfence_fuzz::{SAMPLE, check_reason};

const OTHER_SHELLS: [&str; 3] = ["zsh -c", "pwsh -Command", "cmd /c"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&first, rest)) = bytes.split_first() else { return };
    let command = String::from_utf8_lossy(rest);
    let payload = match (first, usize::from(first % 4).checked_sub(1)) {
        (b'{', _) => bytes.to_vec(),
        (_, None) => payload(&command),
        (_, Some(shell)) => {
            payload(&format!("{} {}", OTHER_SHELLS[shell], shell_words::quote(&command)))
        }
    };
    let hook =
        Hook { directory: SAMPLE.cwd(), environment: SAMPLE.environment(), ..Hook::default() };
    let answer = hook.answer(&payload[..]);
    check_reason(answer.verdict, answer.reason.as_deref());
    let reply = &answer.reply.stdout;
    assert!(reply.is_empty() || serde_json::from_str::<Value>(reply).is_ok(), "{reply}");
});

fn payload(command: &str) -> Vec<u8> {
    let call = json!({
        "hook_event_name": "PreToolUse",
        "session_id": "1",
        "cwd": SAMPLE.cwd(),
        "tool_name": "Bash",
        "tool_input": { "command": command },
    });
    call.to_string().into_bytes()
}
