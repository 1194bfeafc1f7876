//! Agreement with real shells, on the tables and on seeded mutations.
//!
//! `SYNTAX_MUTATIONS=50000` runs a longer search.

use std::process::Output;
use std::time::Duration;

use fastrand::Rng;
use shellfence::internals::languages::shell::syntax::Grammar;
use shellfence::internals::model::path;
use tempfile::TempDir;

use crate::{bash, outline, rows, skip, unfold, zsh};

/// Scripts that are safe to run however they are mutated: none has a slash or an open-ended loop.
/// The functions `m1` to `m3` report that they ran.
const RUNNABLE: &str = r#"
    m1 'a' "b" \c $'d\'' # e⏎m2; m3
    : "$(m1 "$(m2)")" `m3 \`m1\``
    : ${u:-$(m1)} "${u:-'$(m2)'}" "${v#"$(m3)"}"
    : $((1 + $(m1)0)) $((m2); (m3)) $[1]
    ((v = 1)); ( (m1) ); ((m2) ); m3
    : <<E; m1⏎$(m2) '`m3`'⏎E⏎m1
    : <<-'E' "$(: <<F⏎$(m1)⏎F⏎)"⏎⇥a⏎⇥E⏎m2
    a[1$(m1)]=b c=(d [2]=$(m2)); declare e[1]=$(m3)
    case $(m1)a in (b|a) m2;& *) m3;; esac
    [[ a =~ (a|$(m1)) && -z $(m2) ]] && m3
    if m1; then { m2; } >f; fi; for x in a; do m3; done
    : <(m1) @(a|$(m2)) 2>&1 | m3 <<<a
"#;

const INSERTIONS: &str =
    r#"' " ` \ \⏎ ⏎ ␣ ( ) (( )) { } [ ] $ $( ${ ${u:- $' # ; & | < > << = ! E é ;m1; $(m2)"#;

fn mutations(sources: &[String]) -> impl Iterator<Item = String> {
    let count = std::env::var("SYNTAX_MUTATIONS").map_or(500, |count| count.parse().unwrap());
    let insertions: Vec<_> = INSERTIONS.split(' ').map(|it| unfold(it).replace('␣', " ")).collect();
    let mut random = Rng::with_seed(1);
    (0..count).map(move |_| {
        let mut source = random.choice(sources).unwrap().clone();
        for _ in 0..random.usize(1..=3) {
            let position = source.floor_char_boundary(random.usize(..=source.len()));
            if position < source.len() && random.u8(..4) == 0 {
                source.remove(position);
            } else {
                source.insert_str(position, random.choice(&insertions).unwrap());
            }
        }
        source
    })
}

struct Shell {
    grammar: Grammar,
    program: std::path::PathBuf,
    directory: TempDir,
}

impl Shell {
    /// `None`, with the skip noted, if the shell is not installed or is a bash older than 5.2.
    fn find(grammar: Grammar) -> Option<Self> {
        let (name, probe) = match grammar {
            Grammar::Bash => ("bash", "shopt -s globskipdots"),
            Grammar::Zsh => ("zsh", ":"),
        };
        let shell = Self {
            grammar,
            program: skip::unless_installed(name)?,
            directory: TempDir::new().unwrap(),
        };
        if !shell.run("-c", probe).status.success() {
            skip::note("the comparison", format_args!("{name} is too old"));
            return None;
        }
        Some(shell)
    }

    fn run(&self, mode: &str, script: &str) -> Output {
        let options: &[&str] =
            if self.grammar == Grammar::Bash { &["--norc", "-O", "extglob"] } else { &["-f"] };
        assert_cmd::Command::new(&self.program)
            .args(options)
            .args([mode, "--", script])
            .current_dir(&self.directory)
            .env_clear()
            .env("LC_ALL", "C.UTF-8")
            .envs([("PATH", self.directory.path()), ("HOME", self.directory.path())])
            .timeout(Duration::from_secs(120))
            .output()
            .unwrap()
    }

    fn accepts(&self, source: &str) -> bool {
        // The status alone will not do: bash gives 0 after an error in `[[ ]]`, and zsh 1 after `!`.
        let complaints = String::from_utf8_lossy(&self.run("-nc", source).stderr).into_owned();
        !["syntax error", "unexpected", "expected", "parse error", "unmatched"]
            .iter()
            .any(|complaint| complaints.contains(complaint))
    }

    fn assert_agreement_on(&self, tables: &[&str]) {
        let mut sources = sources(tables);
        sources.retain(|source| self.accepts(source) != outline::of(source, self.grammar).is_valid);
        assert!(sources.is_empty(), "{sources:#?}");
    }

    /// Every marker that the shell runs must be a command in the tree.
    fn assert_nothing_is_hidden(&self) {
        let prelude = "exec 9>&1 >&2; FUNCNEST=4 v=a; m1() { echo m1 >&9; }; m2() { echo m2 >&9; }; m3() { echo m3 >&9; }\n";
        let sources: Vec<_> = RUNNABLE.trim().lines().map(unfold).collect();
        let mut markers_run = 0;
        let mut hidden = Vec::new();
        for source in sources.iter().cloned().chain(mutations(&sources)) {
            let outline = outline::of(&source, self.grammar);
            // An expansion may leave any later word as the command's name.
            let names: String = (outline.commands.iter())
                .flat_map(|words| {
                    let is_constant = words.first().is_some_and(|name| !name.contains(['$', '{']));
                    if is_constant { &words[..1] } else { words }
                })
                .flat_map(|word| marker_characters(word))
                .collect();
            if outline.is_valid {
                let output = self.run("-c", &[prelude, &source].concat()).stdout;
                for marker in String::from_utf8_lossy(&output).lines() {
                    markers_run += 1;
                    if marker.len() == 2 && !names.contains(marker) {
                        hidden.push(format!("{marker} in {source:?}: {}", outline.text));
                    }
                }
            }
        }
        assert!(markers_run > 100 && hidden.is_empty(), "{markers_run} ran\n{}", hidden.join("\n"));
    }
}

/// The characters of an outlined word that could spell a marker, leaving out nested commands.
fn marker_characters(word: &str) -> impl Iterator<Item = char> {
    let mut depth = 0;
    word.chars().filter(move |&it| {
        depth += i32::from(it == '‹') - i32::from(it == '›');
        depth == 0 && matches!(it, 'm' | '1'..='3')
    })
}

fn sources(tables: &[&str]) -> Vec<String> {
    rows(&tables.concat()).map(|(source, _)| source).collect()
}

#[test]
fn bash_agrees_on_which_tabled_scripts_are_errors() {
    Shell::find(Grammar::Bash).inspect(|shell| shell.assert_agreement_on(&bash::TABLES));
}

#[test]
fn zsh_agrees_on_which_tabled_scripts_are_errors() {
    Shell::find(Grammar::Zsh).inspect(|shell| shell.assert_agreement_on(&zsh::TABLES));
}

#[test]
fn bash_runs_no_command_that_the_tree_lacks() {
    Shell::find(Grammar::Bash).inspect(|shell| shell.assert_nothing_is_hidden());
}

#[test]
fn zsh_runs_no_command_that_the_tree_lacks() {
    Shell::find(Grammar::Zsh).inspect(|shell| shell.assert_nothing_is_hidden());
}

#[test]
fn bash_agrees_on_the_text_of_quoted_words() {
    let Some(shell) = Shell::find(Grammar::Bash) else { return };
    let pieces: Vec<_> = r#"' ' " " $' $' $" \ \ \ \⏎ a c e n x 2e 0 56 u002e é # ?"#.split(' ').map(unfold).collect();
    let mut random = Rng::with_seed(1);
    let mut script = "set -f\n".to_owned();
    let mut expected = Vec::new();
    while expected.len() < 2000 {
        let word: String =
            (0..random.usize(..9)).map(|_| &**random.choice(&pieces).unwrap()).collect();
        let line = format!("printf '%s\\0' _{word}_\n");
        let outline = outline::of(&line, Grammar::Bash);
        // The outline's own double quotes stand outside `«»`.
        if let [words] = &outline.commands[..]
            && let [_, _, word] = &words[..]
            && outline.is_valid
            && !word.contains("${")
        {
            script += &line;
            let mut is_quoted = false;
            let text = word.chars().filter(|&it| {
                is_quoted = it == '«' || (is_quoted && it != '»');
                !matches!(it, '«' | '»') && (is_quoted || it != '"')
            });
            expected.push((line, text.collect::<String>()));
        }
    }
    let output = shell.run("-c", &script).stdout;
    let found: Vec<_> = output.split(|&byte| byte == 0).map(path::decode_bytes).collect();
    assert_eq!(found.len(), expected.len() + 1);
    for ((line, text), found) in expected.iter().zip(found) {
        assert_eq!(*text, found, "{line}");
    }
}

#[test]
fn mutations_that_bash_accepts_are_accepted() {
    let Some(shell) = Shell::find(Grammar::Bash) else { return };
    // bash drops a malformed `for ((` without a word, and runs nothing.
    // And a command that begins with `!(` is read as it would be without extglob.
    let refused: Vec<_> = mutations(&sources(&bash::TABLES))
        .filter(|source| !source.contains("((i") && !source.contains("!("))
        .filter(|source| !outline::of(source, Grammar::Bash).is_valid && shell.accepts(source))
        .collect();
    assert!(refused.is_empty(), "{refused:#?}");
}
