//! Random words must expand to the fields that real bash gives.

use std::collections::BTreeSet;
use std::process::Command;

use shellfence::Dialect;

use crate::common::Sample;

const SETUP: &str = "a='x y'; b=' p,q  r '; c=ab.cd.ab; e=; g='f*'; n=2; l=(one 't w' '' f?); k=(); \
                     declare -A m=([u]=v); unset z; set -- 1 '2 3' ''";
const SEPARATORS: &[&str] = &[":", ":", ":", "IFS=,", "IFS=', '", "IFS=", "IFS=.b"];
const NAMES: &[&str] =
    &["a", "b", "c", "e", "g", "z", "1", "2", "4", "l[1]", "l[n]", "l[-1]", "m[u]"];
const LISTS: &[&str] = &["@", "*", "l[@]", "l[*]", "k[@]"];
const TEXTS: &[&str] =
    &["w", "f*", "f?", "''", "' '", r"\*", "{1,2}", "{,k}", "{a..c}", "$'\\x41'", ".", "f[12]"];
const PATTERNS: &[&str] = &["a", "*.", ".*", "?", "*", "[a-c]", "' '", "b*", "\"*\"", "$e"];

fn pick(random: &mut fastrand::Rng, choices: &[&str]) -> String {
    choices[random.usize(..choices.len())].to_owned()
}

fn part(random: &mut fastrand::Rng, depth: u8) -> String {
    let (name, list, pattern) = (pick(random, NAMES), pick(random, LISTS), pick(random, PATTERNS));
    let expansion = match random.u8(..if depth < 2 { 12 } else { 10 }) {
        0..=2 if depth == 0 => return pick(random, TEXTS),
        0..=3 => format!("${{{name}}}"),
        4 if depth == 0 => format!("${{{list}}}"),
        4 | 5 => format!("${{{name}{}{pattern}}}", pick(random, &["#", "##", "%", "%%"])),
        6 => format!(
            "${{{name}{}{pattern}/{}}}",
            pick(random, &["/", "//", "/#", "/%"]),
            pick(random, &["", "Z", "&&"])
        ),
        7 => format!("${{{name}{}}}", pick(random, &[":1", ":1:2", ": -2", ":0:0", "^^", "^"])),
        8 => format!("${{#{name}}}"),
        9 => format!("$(({}))", pick(random, &["n*3-1", "n<<2|1", "n>1?7:8", "-n**2", "7/n%2"])),
        10 => format!(
            "${{{name}{}{}}}",
            pick(random, &["-", ":-", "+", ":+"]),
            part(random, depth + 1)
        ),
        _ => format!("$(printf '%s_' {})", part(random, depth + 1)),
    };
    if random.bool() { format!("\"{expansion}\"") } else { expansion }
}

#[test]
#[cfg_attr(windows, ignore = "it runs bash")]
fn words_expand_as_in_bash() {
    let sample = Sample::empty();
    sample.write(".agentignore", "").write("f1", "").write("f2", "");
    let mut random = fastrand::Rng::with_seed(1);
    let lines: Vec<_> = (0..600)
        .map(|_| {
            let word: String = (0..random.u8(1..4)).map(|_| part(&mut random, 0)).collect();
            format!("{}; show {word}", pick(&mut random, SEPARATORS))
        })
        .collect();

    // Each field is numbered, so that order and empty fields count.
    let script = |action: &str, line: &str| {
        format!("show() {{ i=0; for f; do {action} \"$((i++))<$f>\"; done; }}; {SETUP}; {line}")
    };
    let all: String =
        lines.iter().map(|line| format!("({}); echo ==\n", script("echo", line))).collect();
    sample.write(".all.sh", all);
    let output =
        Command::new("bash").arg(".all.sh").current_dir(&sample.root).env_clear().output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed.matches("==\n").count(), lines.len());

    let guard = sample.guard();
    let mut wrong = Vec::new();
    for (line, printed) in lines.iter().zip(printed.split("==\n")) {
        let findings = guard.explain(&sample.call(&script("touch", line), Dialect::Bash)).findings;
        let ours: BTreeSet<_> = findings
            .iter()
            .filter(|found| found.program == "touch")
            .map(|found| &*found.path)
            .collect();
        let real: BTreeSet<_> = printed.lines().collect();
        if ours != real {
            wrong.push(format!("{line}\n    bash {real:?}\n    ours {ours:?}"));
        }
    }
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
}
