//! The test files that a runner's command line names. Those that it finds by itself are not followed.

use super::{Code, Plan};
use crate::follow::source::{self, Script};
use crate::follow::{Arguments, Process};
use crate::languages::script::flow::{self, Selection};
use crate::languages::script::language::Language::{self, JavaScript, Python};
use crate::languages::script::resolve::{is_dependency, is_file, is_javascript};
use crate::model::path;
use crate::model::value::{Arg, UNKNOWN, is_known, join};
use crate::programs::table;

/// How many files of one command line are followed.
const FILES: usize = 16;
/// How many directories above a test are searched for `conftest.py` and `__init__.py`.
const LEVELS: usize = 8;
/// Tests that have one of these may run anywhere, so their relative paths are not known.
const MOVING: [&str; 3] = ["chdir", "isolated_filesystem", "\"cwd\""];
/// Tests that have one of these may have replaced what a module does to files.
const MOCKING: [&str; 7] = ["mock", "Mock", "patch", "spyOn", "stub", "memfs", "fakefs"];
/// The options with which JavaScript's runners choose tests by name.
const FILTERS: &[&str] =
    &["-t", "--testNamePattern", "--test-name-pattern", "-g", "--grep", "-f", "--fgrep"];
/// With these, a runner only lists tests or describes itself.
const LISTING: &[&str] = &["--collect-only", "--listTests", "--dry-run", "--help", "--version"];

pub fn pytest<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let keyword = arguments.value("-k").map(|word| word.text);
    for &word in arguments.operands.iter().take(FILES).filter(|_| !arguments.has_any(LISTING)) {
        let mut parts = word.text.split('[').next().unwrap_or_default().split("::");
        let Some(file) = parts.next().filter(|file| file.ends_with(".py")) else { continue };
        let file = &*process.arena().alloc_str(&path::normalize(process.absolute(file)));
        let above = || path::ancestors(path::parent(file)).take(LEVELS);
        let holds = |directory: &str, name| is_file(process, &path::join(directory, name));
        let root = above().find(|directory| !holds(directory, "__init__.py"));
        let cwd = process.cwd();
        let mut plan =
            test_plan(Python, word.with(file), Selection { names: parts.collect(), keyword });
        // A project is usually installed, or on the path, from one of the last two.
        plan.job.roots = root.into_iter().chain([cwd, process.absolute("src")]).collect();
        let inside = above().filter(|it| *it == cwd || path::is_within(it, cwd));
        let configured = inside.filter(|directory| holds(directory, "conftest.py"));
        plan.job.imports =
            configured.map(|it| join(process.arena(), &[it, "/conftest.py"])).collect();
        plan.job.imports.reverse();
        follow(process, plan);
    }
}

/// `python -m unittest`, whose words are files or dotted names.
pub fn unittest<'a>(process: &mut dyn Process<'a>, words: &[Arg<'a>]) {
    table::mention_all(process, words);
    let keyword = words.iter().skip_while(|word| word.text != "-k").nth(1).map(|word| word.text);
    for &word in words.iter().take_while(|word| word.text != "discover").take(FILES) {
        let name = word.text.strip_suffix(".py").unwrap_or(word.text);
        let parts = if name.contains('/') { vec![name] } else { name.split('.').collect() };
        let found = (1..=parts.len().min(LEVELS)).rev().find_map(|length| {
            let file = process.arena().alloc_str(&format!("{}.py", parts[..length].join("/")));
            let file = process.absolute(file);
            is_file(process, file).then(|| (file, parts[length..].to_vec()))
        });
        if let Some((file, names)) = found {
            let mut plan = test_plan(Python, word.with(file), Selection { names, keyword });
            plan.job.roots = vec![process.cwd()];
            follow(process, plan);
        }
    }
}

/// Jest, Vitest, Mocha, `node --test` and `bun test`.
pub fn javascript_tests<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    table::mention_all(process, &arguments.operands);
    let only_lists = arguments.operands.first().is_some_and(|word| word.text == "list");
    if only_lists || arguments.has_any(LISTING) {
        return;
    }
    let mut names = arguments.raw.iter().filter_map(|word| word.text.split('=').next());
    let keyword = names.any(|name| FILTERS.contains(&name)).then_some(UNKNOWN);
    for &word in arguments.operands.iter().filter(|word| is_javascript(word.text)).take(FILES) {
        let file = word.with(process.absolute(word.text));
        let mut plan = test_plan(JavaScript, file, Selection { names: Vec::new(), keyword });
        plan.job.imports = arguments.values("-r").map(|module| module.text).collect();
        follow(process, plan);
    }
}

fn test_plan<'a>(language: Language, file: Arg<'a>, selection: Selection<'a>) -> Plan<'a> {
    let mut plan = Plan::new(language, file, Code::File(file), &[]);
    (plan.job.script, plan.job.tests) = (Some(file.text), Some(selection));
    plan
}

fn follow<'a>(process: &mut dyn Process<'a>, Plan { mut job, .. }: Plan<'a>) {
    let file = Arg { listed: false, ..job.code };
    if !is_known(file.text) || is_dependency(file.text) {
        return;
    }
    let Some(Script { file: key, texts, .. }) = source::peek(process, file) else { return };
    let mut all = texts.to_vec();
    for &setup in job.imports.iter().filter(|_| job.language == Python) {
        all.extend(source::peek(process, file.with(setup)).map_or(&[][..], |it| it.texts));
    }
    let has_any = |words: &[&str]| all.iter().any(|text| words.iter().any(|it| text.contains(it)));
    job.follows_imports = !has_any(&MOCKING);
    let cwd = process.cwd();
    let name = path::relative_to(file.text, cwd).unwrap_or(file.text);
    let label = join(process.arena(), &["the test file ", name]);
    let start = if has_any(&MOVING) { join(process.arena(), &["/", UNKNOWN]) } else { cwd };
    source::behind(process, key, label, |process| {
        for text in texts {
            process.set_cwd(start);
            job.code = file.with(text);
            flow::follow(process, &job);
        }
    });
    process.set_cwd(cwd);
}
