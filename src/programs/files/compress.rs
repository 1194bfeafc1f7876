//! `gzip` and its kin, which put a file with another suffix in the place of each operand.

use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::path;
use crate::programs::common::{create, create_derived};
use crate::workspace::sweep::Sweep;

/// Part of a program's name, its suffix, and whether it keeps its input unless told otherwise.
const FORMATS: [(&str, &str, bool); 10] = [
    ("zip2", ".bz2", false),
    ("lzip", ".lz", false),
    ("lzma", ".lzma", false),
    ("xz", ".xz", false),
    ("compress", ".Z", false),
    ("zstd", ".zst", true),
    ("brotli", ".br", true),
    ("lzop", ".lzo", true),
    ("lz4", ".lz4", true),
    ("", ".gz", false),
];

const TAR_SUFFIXES: [&str; 6] = [".tgz", ".tbz", ".tbz2", ".txz", ".tlz", ".tzst"];

pub fn replace<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let name = path::file_name(arguments.program.text);
    let Some(&(_, suffix, keeps)) = FORMATS.iter().find(|(part, ..)| name.contains(part)) else {
        return;
    };
    let suffix = arguments.value("-S").map_or(suffix, |suffix| suffix.text);
    let expands = arguments.has("-d") || name.contains("un") && !arguments.has("-z");
    let only_reads = arguments.has_any(&["-c", "-t", "-l"]);
    let descends = arguments.has("-r");
    let removes = if keeps { arguments.has("--rm") } else { !arguments.has("-k") };

    let (inputs, output) = match arguments.operands[..] {
        [_, output] if name.contains("lz4") && !arguments.has("-m") => {
            if output.text != "-" {
                create(process, output);
            }
            (&arguments.operands[..1], Some(output))
        }
        _ => (&arguments.operands[..], arguments.value("-o")),
    };
    for &input in inputs.iter().filter(|input| input.text != "-") {
        if process.workspace().is_directory(process.absolute(input.text)) {
            if descends {
                let operation = if only_reads { Operation::Read } else { Operation::Edit };
                process.sweep(input, &Sweep::everything(operation));
            }
            continue;
        }
        process.touch(input, Operation::Read);
        if only_reads {
            continue;
        }
        if removes {
            process.touch(input, Operation::Remove);
        }
        let parts = if expands { expanded(input.text, suffix) } else { Some([input.text, suffix]) };
        if let Some(parts) = parts.filter(|_| output.is_none()) {
            create_derived(process, input, &parts);
        }
    }
}

fn expanded<'t>(name: &'t str, suffix: &str) -> Option<[&'t str; 2]> {
    let archive = || TAR_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix));
    name.strip_suffix(suffix).map(|stem| [stem, ""]).or_else(|| Some([archive()?, ".tar"]))
}
