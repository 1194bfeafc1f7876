//! Decides commands in the example workspace, with shellfence as a library.
//!
//! ```sh
//! cargo run --example decide -- 'cat src/app.py' 'cd src && cat ../.e*'
//! ```

use std::path::Path;

use shellfence::guard::printable;
use shellfence::policy::PolicyError;
use shellfence::workspace::path;
use shellfence::{Dialect, Environment, Guard, Site, ToolCall};

const SAMPLES: [&str; 3] = ["cat src/app.py", "cd src && cat ../.e*", "grep -r API_KEY ."];

fn main() -> Result<(), PolicyError> {
    let root = path::from_os(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/workspace"));
    let site = Site { roots: vec![root.clone()], directories: Vec::new() };
    // A guard reads the policy once, and can then decide any number of calls.
    let guard = Guard::open(&site, Environment::Inherited)?;

    let mut commands: Vec<String> = std::env::args().skip(1).collect();
    if commands.is_empty() {
        commands = SAMPLES.map(String::from).into();
    }
    for command in &commands {
        let decision = guard.decide(&ToolCall::shell(command, Dialect::Bash, &root));
        println!("{:?}: {}", decision.verdict, printable(command));
        for line in decision.message("the command").unwrap_or_default().lines() {
            println!("    {line}");
        }
    }
    Ok(())
}
