//! Every example in `grammar/programs/` gives exactly the pairs that it lists.

use std::collections::BTreeSet;

use crate::common::{Sample, skip};
use crate::examples::Example;
use shellfence::internals::model::path;
use shellfence::{Dialect, Permission, Stop, Verdict};

fn pairs(example: &Example) -> BTreeSet<String> {
    let sample = Sample::empty();
    sample.write(".agentignore", "protected\n");
    example.create_files(&sample.root);
    let system = if example.program.starts_with("macos/") { "darwin24" } else { "linux-gnu" };
    let decision = crate::table::macos::guard_on(&sample, system)
        .explain(&sample.call(&example.command, Dialect::Bash));
    let home = path::from_os(&sample.home);
    let pairs = decision
        .findings
        .iter()
        .filter(|finding| finding.permission != Permission::Execute || finding.path != ".")
        .map(|finding| {
            let below = if finding.tree { "/**" } else { "" };
            format!("{}:{}{below}", finding.permission, finding.path.replace(&home, "~"))
        });
    pairs.chain((decision.verdict == Verdict::Unresolved).then(|| "unresolved".into())).collect()
}

#[test]
fn examples_give_their_pairs() {
    let mut examples = crate::examples::all();
    examples.extend(crate::examples::for_macos());
    if let Ok(only) = std::env::var("ONLY") {
        examples.retain(|example| example.program == only || example.table == only);
    }
    if cfg!(windows) {
        for example in examples.extract_if(.., |it| it.command.contains("=none:conf ")) {
            skip::note(example.command, "Windows separates a list of files with `;`");
        }
    }
    assert!(!examples.is_empty());
    let wrong: Vec<_> = examples
        .iter()
        .map(|example| (example, pairs(example)))
        .filter(|(example, found)| *found != example.expected)
        .map(|(Example { table, command, expected, .. }, found)| {
            format!("{table}: {command}\n    expected {expected:?}\n    found    {found:?}")
        })
        .collect();
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn at_least_400_programs_add_to_the_rule_for_unknown_ones() {
    let mut adding = BTreeSet::new();
    for mut example in crate::examples::all() {
        let Some(arguments) = example.command.strip_prefix(&format!("{} ", example.program)) else {
            continue;
        };
        // The rule goes by what exists, so it gets every file that the entry would read.
        let read = example.expected.iter().filter_map(|pair| pair.strip_prefix("read:"));
        for name in read.filter(|name| !name.contains(['*', '~']) && !name.starts_with(['/', '.']))
        {
            if !example.files.keys().any(|file| file.starts_with(&format!("{name}/"))) {
                example.files.entry(name.to_owned()).or_default();
            }
        }
        example.command = format!("unknown-program {arguments}");
        if !adding.contains(&example.program) && pairs(&example) != example.expected {
            adding.insert(example.program);
        }
    }
    let all: BTreeSet<_> = crate::examples::all().into_iter().map(|it| it.program).collect();
    println!("no example shows what these add: {:?}", Vec::from_iter(all.difference(&adding)));
    println!("{} programs add to the rule", adding.len());
    assert!(adding.len() >= 400, "only {} do", adding.len());
}

#[test]
fn no_argument_list_breaks_an_entry() {
    let words = [
        "", "-", "--", "=", "-=", "--=", "-é", "-oé", "+", "+é", "@", "é=@", "{", "{a,b}", ":",
        "s", "sé", "s/(/$/", "/", "'", "\"", "!", "-c", "-e", "-f", "-o", "-v", "-T", "-O", "-5",
        "run", "exec", "file:", "?é", "a b",
    ];
    if cfg!(windows) {
        skip::note("the argument `/`", "a walk of Wine's drive goes round links that it hides");
    }
    let words = words.map(|word| if cfg!(windows) && word == "/" { "./" } else { word });
    let sample = Sample::new();
    let guard = sample.guard();
    let mut random = fastrand::Rng::with_seed(4);
    let programs: BTreeSet<_> =
        crate::examples::all().into_iter().map(|example| example.program).collect();
    for program in programs.iter().flat_map(|program| [program; 8]) {
        let args = (0..random.usize(..6)).filter_map(|_| random.choice(words));
        let command = shell_words::join(std::iter::once(program.as_str()).chain(args));
        let decision = guard.decide(&sample.call(&command, Dialect::Bash));
        assert!(!matches!(decision.stop, Some(Stop::Failure { .. })), "{command}: {decision:?}");
    }
}
