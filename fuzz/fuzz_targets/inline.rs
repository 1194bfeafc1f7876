//! Any text as code. The first byte chooses the language: `0` for Python, and so on.

#![no_main]

const INTERPRETERS: [&str; 8] =
    ["python3 -c", "node -e", "perl -e", "ruby -e", "php -r", "awk", "sed -E", "sqlite3 app.db"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, code)) = bytes.split_first() else { return };
    let interpreter = INTERPRETERS[usize::from(choice) % INTERPRETERS.len()];
    let code = String::from_utf8_lossy(code);
    // With input to work on and its output in use, all of the code is followed.
    let quoted = shell_words::quote(&code);
    shellfence_fuzz::decide(&format!("ls \"$(echo docs src | {interpreter} {quoted})\""));
});
