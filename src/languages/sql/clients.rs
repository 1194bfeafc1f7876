//! The statements and client commands by which database clients reach files.

use crate::follow::words::{first_word, last_name, literals, piped};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::value::Arg;
use crate::programs::common::{create, matches_of};

/// `psql` and `mysql`.
pub fn client<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let given = arguments.values("-c").chain(arguments.values("-e"));
    for script in given.chain(piped(process, arguments.program)) {
        follow(process, script, false);
    }
}

pub fn duckdb<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let given = arguments.values("-c").chain(arguments.operands.iter().skip(1).copied());
    for script in given.chain(piped(process, arguments.program)) {
        follow(process, script, true);
    }
}

/// With `files_are_tables`, a string can stand wherever a table can.
fn follow<'a>(process: &mut dyn Process<'a>, script: Arg<'a>, files_are_tables: bool) {
    for line in script.text.lines() {
        client_command(process, script.with(line));
    }
    let mut is_copy = false;
    for (before, literal) in literals(script.text, '\'') {
        let before = before.to_ascii_lowercase();
        let statement = before.rsplit_once(';').map(|(_, statement)| statement);
        let mut words = statement.unwrap_or(&before).split(|c: char| !c.is_alphanumeric());
        is_copy = is_copy && statement.is_none() || words.any(|word| word == "copy");
        let literal = script.with(literal);
        let reads = match last_name(&before) {
            "from" | "join" => is_copy || files_are_tables,
            "infile" | "load_file" | "lo_import" | "attach" => true,
            name => name.starts_with("read_") || name.starts_with("pg_read_"),
        };
        match last_name(&before) {
            _ if reads => {
                for file in matches_of(process, literal) {
                    process.touch(file, Operation::Read);
                }
            }
            "to" if is_copy => create(process, literal),
            "outfile" | "dumpfile" => create(process, literal),
            "program" if is_copy => process.shell(literal, Dialect::Bash, &[]),
            _ => {}
        }
    }
}

fn client_command<'a>(process: &mut dyn Process<'a>, line: Arg<'a>) {
    let (command, rest) = first_word(line.text);
    let file = line.with(rest.trim_end_matches(';').trim_matches(['\'', '"']));
    match command {
        r"\!" | "system" | ".shell" | ".system" => {
            process.shell(line.with(rest), Dialect::Bash, &[]);
        }
        r"\set" | r"\echo" => {
            for (_, script) in literals(rest, '`') {
                process.shell(line.with(script), Dialect::Bash, &[]);
            }
        }
        r"\i" | r"\ir" | r"\include" | r"\." | "source" | "SOURCE" | ".read" | ".import" => {
            process.touch(file.with(first_word(file.text).0), Operation::Read);
        }
        r"\o" | r"\out" | r"\w" | r"\g" | "tee" | ".output" | ".once" => {
            match file.text.strip_prefix('|') {
                Some(script) => process.shell(line.with(script), Dialect::Bash, &[]),
                None => create(process, file),
            }
        }
        _ => {}
    }
}
