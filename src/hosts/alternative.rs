//! A next step for a host's own search, which often cannot be told to leave a file out.

use ignore::types::TypesBuilder;

use super::lowering::Lowering;
use crate::guard::{Decision, Guard, Stop, Verdict};
use crate::model::access::Operation;
use crate::model::call::{Action, Dialect, Step, ToolCall};
use crate::model::{bytes, path};

/// If `decision` stops a search, suggests a shell command that asks the same and passes.
pub fn suggest(decision: &mut Decision, guard: Guard, lowered: &Lowering<'_>) {
    let Some(Stop::Denied { finding, suggestion: suggestion @ None }) = &mut decision.stop else {
        return;
    };
    // The paths that a search names are judged in steps of their own, just before it.
    let names_a_path =
        |step: &&Step| matches!(step.action, Action::File { operation: Operation::Search, .. });
    let mut steps = lowered.call.steps.iter().skip(finding.step);
    let cwd = steps.clone().next().map(|stopped| &stopped.cwd);
    let Some(step) = steps.find(|step| !names_a_path(step) && Some(&step.cwd) == cwd) else {
        return;
    };
    let Action::Search(argv) = &step.action else { return };
    let (before, operands) = argv.split_at(argv.iter().position(|it| it == "-e").unwrap_or(0));
    let asked = &lowered.search;
    let mut words = Vec::new();
    let mut add = |more: &[&str]| words.extend(more.iter().map(|&word| word.to_owned()));
    let has_ripgrep = lowered.find_program("rg").is_some();
    // One file may come to be read from a pipe, which these options would not suit.
    let is_one_file = matches!(operands, [_, _, _, only]
        if !lowered.workspace.is_directory(&lowered.absolute(only)));
    if before.first().is_some_and(|program| program == "git") {
        add(&["git", "grep", "--untracked", "-nE"]);
    } else if has_ripgrep {
        add(&["rg", "-n"]);
        if !is_one_file {
            let has = |option| before.iter().any(|word| word == option);
            add(if has("--hidden") { &["--hidden", "-g", "!.git"] } else { &[] });
            add(if has("--no-ignore") { &["--no-ignore"] } else { &[] });
            asked.globs.iter().for_each(|glob| add(&["-g", glob]));
            asked.file_type.iter().for_each(|name| add(&["-t", name]));
            add(if asked.is_multiline { &["-U", "--multiline-dotall"] } else { &[] });
        }
    } else {
        add(&["grep", if is_one_file { "-n" } else { "-rnI" }]);
        add(if asked.options.iter().any(|option| option == "-F") { &[] } else { &["-E"] });
        if !is_one_file {
            words.extend(grep_filters(&asked.globs, asked.file_type.as_deref()));
        }
    }
    let command = shell_words::join(words.iter().chain(&asked.options).chain(operands));
    let guard = guard.with_time_limit(lowered.workspace.deadline().remaining());
    *suggestion =
        match guard.decide(&ToolCall::shell(bytes::restore(&command), Dialect::Bash, &step.cwd)) {
            Decision { verdict: Verdict::Allow, .. } => Some(command),
            Decision { stop: Some(Stop::Denied { suggestion, .. }), .. } => suggestion,
            _ => None,
        };
}

/// grep matches last names only, so it may search more than ripgrep would.
fn grep_filters(globs: &[String], file_type: Option<&str>) -> Vec<String> {
    let types = TypesBuilder::new().add_defaults().definitions();
    let of_type = types.iter().filter(|it| Some(it.name()) == file_type).flat_map(|it| it.globs());
    let (mut included, mut excluded) = (Vec::new(), vec!["--exclude-dir=.git".to_owned()]);
    for glob in globs.iter().chain(of_type).flat_map(|glob| alternatives(glob)) {
        let Some(unwanted) = glob.strip_prefix('!') else {
            included.push(format!("--include={}", path::file_name(&glob)));
            continue;
        };
        let name = unwanted.trim_start_matches("**/").trim_end_matches("/**").trim_end_matches('/');
        if !name.contains('/') {
            excluded.extend([format!("--exclude={name}"), format!("--exclude-dir={name}")]);
        }
    }
    [included, excluded].concat()
}

/// `*.js` and `*.ts` for `*.{js,ts}`.
fn alternatives(glob: &str) -> Vec<String> {
    let parts =
        glob.rsplit_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    match parts {
        Some((start, (list, end))) => list.split(',').map(|it| [start, it, end].concat()).collect(),
        None => vec![glob.to_owned()],
    }
}
