//! Any text as a patch, given to each program that applies one.

#![no_main]

use shellfence::internals::programs::patch::{diff, envelope};
use shellfence_fuzz::decide;

const APPLIERS: [&str; 5] = ["apply_patch", "patch", "patch -Rp1", "git apply", "git am"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    diff::files(&text);
    envelope::sections(&text);
    for applier in APPLIERS {
        decide(&format!("{applier} <<< {}", shell_words::quote(&text)));
    }
});
