//! The cost of each stage of a decision, as a mean for one command.
//!
//! `SHELLFENCE_BENCH_COMMANDS` names a corpus file, and `SHELLFENCE_BENCH_WORKSPACE` a directory
//! with a policy. The defaults are the bash commands in `corpus/` and the workspace it describes.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Result, anyhow, ensure};
use bumpalo::Bump;
use conch_parser::lexer::Lexer;
use conch_parser::parse::DefaultParser;
use criterion::{Criterion, SamplingMode};
use indicatif::ProgressBar;
use shellfence::internals::corpus::{Corpus, Layout, ROOT_MARK, Testbed};
use shellfence::internals::languages::shell::syntax::{self, Grammar};
use shellfence::{Dialect, Guard, Site, ToolCall};

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus");

fn main() -> Result<()> {
    let testbed = match env::var_os("SHELLFENCE_BENCH_WORKSPACE") {
        Some(directory) => Testbed::at(directory.as_ref())?,
        None => Testbed::build(&Layout::read(&Path::new(CORPUS).join(Layout::FILE_NAME))?)?,
    };
    let root = testbed.root();
    let site = Site { roots: vec![root.to_owned()], directories: vec![root.to_owned()] };
    let guard = Guard::open(&site, testbed.environment())?;
    ensure!(!guard.policies().is_empty(), "{root} has no policy");
    let commands = commands(root)?;
    ensure!(!commands.is_empty(), "there is no bash command to time");

    let mut criterion = Criterion::default().configure_from_args();
    parsing(&mut criterion, &commands);
    deciding(&mut criterion, &commands, &guard, root);
    criterion.final_summary();
    Ok(())
}

fn commands(root: &str) -> Result<Vec<String>> {
    let files = match env::var_os("SHELLFENCE_BENCH_COMMANDS") {
        Some(file) => vec![PathBuf::from(file)],
        None => (fs::read_dir(CORPUS)?.flatten().map(|entry| entry.path()))
            .filter(|file| file.extension().is_some_and(|extension| extension == "jsonl"))
            .collect(),
    };
    let mut commands = Vec::new();
    let mut corpus = Corpus::open(&files, ProgressBar::hidden())?;
    while let Some(line) = corpus.next_line()? {
        let case = line.case().map_err(|bad| anyhow!("{}: {}", bad.place, bad.problem))?;
        if case.files.is_empty() && matches!(case.shell, None | Some(Dialect::Bash)) {
            commands.extend(case.command.map(|command| command.replace(ROOT_MARK, root)));
        }
    }
    Ok(commands)
}

/// Reports the mean for one input. `pass` times them all, so that every sample has the same mix.
fn report_mean(criterion: &mut Criterion, name: &str, inputs: usize, pass: impl Fn() -> Duration) {
    let mut group = criterion.benchmark_group("stages");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.bench_function(name, |bencher| {
        bencher.iter_custom(|wanted| {
            let passes = wanted.div_ceil(inputs as u64);
            let time: Duration = (0..passes).map(|_| pass()).sum();
            time.mul_f64(wanted as f64 / (passes as f64 * inputs as f64))
        });
    });
}

fn time_all<T, R>(inputs: &[T], run: impl Fn(&T) -> R) -> Duration {
    let start = Instant::now();
    inputs.iter().for_each(|input| drop(black_box(run(black_box(input)))));
    start.elapsed()
}

fn parsing(criterion: &mut Criterion, commands: &[String]) {
    let mut bench = |name, parse: fn(&str) -> bool| {
        report_mean(criterion, name, commands.len(), || time_all(commands, |it| parse(it)));
    };
    bench("parse/shellfence", |command| {
        black_box(syntax::parse(&Bump::new(), command, Grammar::Bash)).error.is_none()
    });
    bench("parse/rable", |command| black_box(rable::parse(command, true)).is_ok());
    bench("parse/conch-parser", conch_parses);
}

fn conch_parses(command: &str) -> bool {
    let script = DefaultParser::new(Lexer::new(command.chars())).into_iter();
    black_box(script.collect::<Result<Vec<_>, _>>()).is_ok()
}

fn deciding(criterion: &mut Criterion, commands: &[String], guard: &Guard, root: &str) {
    let call = |command| ToolCall::shell(command, Dialect::Bash, root);
    let all: Vec<_> = commands.iter().map(call).collect();
    // A walk or a git process costs more than all the rest, and depends on the workspace.
    let walks = |command| guard.explain(&call(command)).findings.iter().any(|finding| finding.tree);
    let texts: Vec<_> =
        commands.iter().filter(|&command| !command.contains("git ") && !walks(command)).collect();
    let plain: Vec<_> = texts.iter().copied().map(call).collect();
    if !plain.is_empty() {
        let stages = || plain.iter().map(|call| guard.profile(call).1);
        let mut bench =
            |name, pass: &dyn Fn() -> Duration| report_mean(criterion, name, plain.len(), pass);
        bench("conch-parser/no walk or git", &|| time_all(&texts, |text| conch_parses(text)));
        bench("analyse/no walk or git", &|| stages().map(|stages| stages.analyse).sum());
        bench("match/no walk or git", &|| stages().map(|stages| stages.judge).sum());
        bench("decide/no walk or git", &|| time_all(&plain, |call| guard.decide(call)));
    }
    report_mean(criterion, "decide/all", all.len(), || time_all(&all, |call| guard.decide(call)));
}
