//! The local files in URLs, downloads and `socat` addresses.

use crate::follow::words::{first_word, piped};
use crate::follow::{Arguments, Process, secret};
use crate::model::access::Operation;
use crate::model::bytes;
use crate::model::call::Dialect;
use crate::model::limits::{self, Limit};
use crate::model::path;
use crate::model::value::Arg;
use crate::programs::common::{create, create_derived, make_directory, matches_of, split_words};
use crate::workspace::sweep::Sweep;

pub fn curl<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    // These print the request.
    if arguments.has_any(&["-v", "--trace", "--trace-ascii", "--libcurl"]) {
        arguments.raw.iter().for_each(|word| secret::yielded_shown(process, word.text));
    }
    let directory = arguments.value("--output-dir");
    for output in arguments.values("-o").filter(|output| output.text != "-") {
        download(process, directory, output);
    }
    for upload in arguments.values("-T").filter(|upload| upload.text != "-") {
        for file in alternatives(process, upload, upload.text) {
            process.touch(file, Operation::Read);
        }
    }
    let (saves, uploads) = (arguments.has("-O"), arguments.has("-T"));
    for url in arguments.operands.iter().copied().chain(arguments.values("--url")) {
        if saves {
            download(process, directory, url.with(remote_name(url.text)));
        }
        let Some(local) = local_path(url.text) else { continue };
        let decoded = bytes::percent_decode(local);
        for file in alternatives(process, url, &decoded) {
            if uploads {
                create(process, file);
            } else {
                process.touch(file, Operation::Read);
            }
        }
    }
}

pub fn wget<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&["-O", "--spider"]) {
        return;
    }
    let directory = arguments.value("-P");
    for &url in &arguments.operands {
        let name = Some(remote_name(url.text)).filter(|name| !name.is_empty());
        download(process, directory, url.with(name.unwrap_or("index.html")));
    }
}

fn download<'a>(process: &mut dyn Process<'a>, directory: Option<Arg<'a>>, name: Arg<'a>) {
    match directory {
        Some(directory) => {
            create_derived(process, name, &[&path::join(directory.text, name.text)]);
        }
        None => create(process, name),
    }
}

fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

/// The last name in a URL's path.
fn remote_name(url: &str) -> &str {
    let url = without_query(url);
    let location = url.split_once("://").map_or(url, |(_, location)| location);
    location.rsplit_once('/').map_or("", |(_, name)| name)
}

/// The path in a `file:` URL.
fn local_path(url: &str) -> Option<&str> {
    let (_, rest) =
        url.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let local =
        ["//localhost", "//127.0.0.1", "//"].iter().find_map(|host| rest.strip_prefix(host));
    Some(without_query(local.unwrap_or(rest)))
}

/// Expands curl's own `{a,b}` and `[a-z]`.
fn alternatives<'a>(process: &mut dyn Process<'a>, origin: Arg<'a>, text: &str) -> Vec<Arg<'a>> {
    let mut names = vec![String::new()];
    for (index, part) in text.split(['{', '}']).enumerate() {
        let choices: Vec<_> = if index % 2 == 1 { part.split(',').collect() } else { vec![part] };
        if let [only] = choices[..] {
            names.iter_mut().for_each(|name| name.push_str(only));
        } else if names.len() * choices.len() * text.len() > limits::COMMAND_BYTES {
            process.exceed(Limit::Words);
            return Vec::new();
        } else {
            let extended =
                |name: &String| choices.iter().map(|end| [name, *end].concat()).collect::<Vec<_>>();
            names = names.iter().flat_map(extended).collect();
        }
    }
    let arena = process.arena();
    names.iter().flat_map(|name| matches_of(process, origin.with(arena.alloc_str(name)))).collect()
}

pub fn sftp<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if let Some(&local) = arguments.operands.get(1) {
        create(process, local);
    }
    let mut scripts = piped(process, arguments.program);
    if let Some(batch) = arguments.value("-b")
        && let Some(content) = process.contents(batch)
    {
        scripts.extend(content.pieces.iter().map(|piece| batch.with(piece)));
    }
    for script in scripts {
        for line in script.text.lines() {
            sftp_command(process, script.with(line.trim().trim_start_matches(['-', '@'])));
        }
    }
}

fn sftp_command<'a>(process: &mut dyn Process<'a>, line: Arg<'a>) {
    if let Some(script) = line.text.strip_prefix('!') {
        return process.shell(line.with(script), Dialect::Bash, &[]);
    }
    let (command, rest) = first_word(line.text);
    let mut names = split_words(process, line.with(rest));
    names.retain(|name| !name.text.starts_with('-'));
    match (command, &names[..]) {
        ("put" | "mput" | "reput", &[local, ..]) => {
            for file in matches_of(process, local) {
                process.sweep(file, &Sweep::everything(Operation::Read));
            }
        }
        ("get" | "mget" | "reget", &[remote]) => {
            create(process, remote.with(path::file_name(remote.text)));
        }
        ("get" | "mget" | "reget", &[_, local]) => create(process, local),
        ("lcd", &[directory]) => process.chdir(directory),
        ("lmkdir", &[directory]) => make_directory(process, directory),
        _ => {}
    }
}

pub fn socat<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let source = if arguments.has("-U") { Some(1) } else { arguments.has("-u").then_some(0) };
    for (position, &address) in arguments.operands.iter().enumerate() {
        let operation = match source {
            Some(source) if source == position => Operation::Read,
            Some(_) => Operation::Write,
            None => Operation::Edit,
        };
        match address.text.split_once("!!") {
            Some((input, output)) => {
                socat_address(process, address.with(input), Operation::Read);
                socat_address(process, address.with(output), Operation::Write);
            }
            None => socat_address(process, address, operation),
        }
    }
}

fn socat_address<'a>(process: &mut dyn Process<'a>, address: Arg<'a>, mut operation: Operation) {
    let mut fields = address.text.split(',');
    let first = fields.next().unwrap_or("");
    let (kind, target) =
        first.split_once(':').unwrap_or((if first.contains('/') { "open" } else { "" }, first));
    for (name, value) in fields.map(|field| field.split_once('=').unwrap_or((field, ""))) {
        match name {
            "cert" | "key" | "cafile" => process.touch(address.with(value), Operation::Read),
            "rdonly" => operation = Operation::Read,
            _ => {}
        }
    }
    match kind.to_ascii_lowercase().as_str() {
        "file" | "open" | "gopen" => process.touch(address.with(target), operation),
        "create" | "creat" => create(process, address.with(target)),
        "exec" | "system" | "shell" => process.shell(address.with(target), Dialect::Bash, &[]),
        _ => {}
    }
}
