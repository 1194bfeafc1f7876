//! On POSIX input, conch-parser must find the same simple commands.

use conch_parser::ast::{
    ComplexWord, CompoundCommandKind, DefaultPipeableCommand, ListableCommand, PipeableCommand,
    RedirectOrCmdWord, SimpleWord, TopLevelCommand, TopLevelWord, Word,
};
use conch_parser::lexer::Lexer;
use conch_parser::parse::DefaultParser;
use fastrand::Rng;
use shellfence::internals::languages::shell::syntax::Grammar;

use crate::outline;

const WORDS: [&str; 12] = [
    "a",
    "-b",
    "c/d.e",
    "'f g;'",
    "\"h|'i\"",
    "\\;j",
    "k\\ l",
    "''",
    "m#n",
    "o=p",
    "done",
    "q'r'\"s\"",
];
const REDIRECTIONS: [&str; 6] = [">t", "2>>u", "< v", "2>&1", "<>w", ">|x"];
/// Each `@` is a list.
const COMPOUNDS: [&str; 9] = [
    "( @ )",
    "{ @; }",
    "if @; then @; fi",
    "if @\nthen @; elif @; then @; else @\nfi",
    "while @; do @; done",
    "for x in a b; do @; done",
    "case a in b|c) @;; (*) @;; esac",
    "f() { @; }",
    "{ y <<E\nz; z\nE\n@; }",
];

fn random_list(random: &mut Rng, depth: usize) -> String {
    let mut text = random_command(random, depth);
    for _ in 0..random.usize(..3) {
        text += random.choice(["; ", " & ", "\n", " && ", "||\n", "|", " # z\n"]).unwrap();
        text += &random_command(random, depth);
    }
    text
}

fn random_command(random: &mut Rng, depth: usize) -> String {
    if depth > 0 && random.bool() {
        let mut pieces = random.choice(COMPOUNDS).unwrap().split('@');
        let first = pieces.next().unwrap().to_owned();
        return pieces.fold(first, |text, piece| text + &random_list(random, depth - 1) + piece);
    }
    let mut elements = vec![random.choice(["c", "v=1 c", ">t c"]).unwrap()];
    for _ in 0..random.usize(..5) {
        let kind = if random.u8(..4) == 0 { &REDIRECTIONS[..] } else { &WORDS };
        elements.push(random.choice(kind).unwrap());
    }
    elements.join(" ")
}

fn collect_list(list: &[TopLevelCommand<String>], found: &mut Vec<Vec<String>>) {
    use conch_parser::ast::AndOr::{And, Or};
    use conch_parser::ast::Command::{Job, List};
    for TopLevelCommand(Job(statement) | List(statement)) in list {
        let rest = statement.rest.iter().map(|(And(pipeline) | Or(pipeline))| pipeline);
        for pipeline in std::iter::once(&statement.first).chain(rest) {
            match pipeline {
                ListableCommand::Single(command) => collect(command, found),
                ListableCommand::Pipe(_, all) => all.iter().for_each(|it| collect(it, found)),
            }
        }
    }
}

fn collect(command: &DefaultPipeableCommand, found: &mut Vec<Vec<String>>) {
    let kind = match command {
        PipeableCommand::Simple(simple) => {
            let words = simple.redirects_or_cmd_words.iter().filter_map(|element| match element {
                RedirectOrCmdWord::CmdWord(word) => Some(text(word)),
                RedirectOrCmdWord::Redirect(_) => None,
            });
            return found.push(words.collect());
        }
        PipeableCommand::Compound(compound) => &compound.kind,
        PipeableCommand::FunctionDef(_, body) => &body.kind,
    };
    let lists = match kind {
        CompoundCommandKind::Brace(body)
        | CompoundCommandKind::Subshell(body)
        | CompoundCommandKind::For { body, .. } => vec![body],
        CompoundCommandKind::While(pair) | CompoundCommandKind::Until(pair) => {
            vec![&pair.guard, &pair.body]
        }
        CompoundCommandKind::If { conditionals, else_branch } => {
            conditionals.iter().flat_map(|it| [&it.guard, &it.body]).chain(else_branch).collect()
        }
        CompoundCommandKind::Case { arms, .. } => arms.iter().map(|arm| &arm.body).collect(),
    };
    lists.into_iter().for_each(|list| collect_list(list, found));
}

fn text(word: &TopLevelWord<String>) -> String {
    let simple = |part: &SimpleWord<String, _, _>| match part {
        SimpleWord::Literal(text) | SimpleWord::Escaped(text) => text.clone(),
        other => panic!("no such word is generated: {other:?}"),
    };
    let parts = match &word.0 {
        ComplexWord::Single(part) => std::slice::from_ref(part),
        ComplexWord::Concat(parts) => parts,
    };
    let texts = parts.iter().map(|part| match part {
        Word::Simple(part) => simple(part),
        Word::DoubleQuoted(parts) => parts.iter().map(simple).collect(),
        Word::SingleQuoted(text) => text.clone(),
    });
    texts.collect()
}

#[test]
fn random_posix_scripts_hold_the_same_commands() {
    let mut random = Rng::with_seed(1);
    for _ in 0..500 {
        let source = random_list(&mut random, 2);
        let script = DefaultParser::new(Lexer::new(source.chars())).into_iter();
        let mut expected = Vec::new();
        collect_list(&script.collect::<Result<Vec<_>, _>>().expect(&source), &mut expected);
        let mut found = outline::of(&source, Grammar::Bash).commands;
        found.iter_mut().flatten().for_each(|word| word.retain(|it| !"«»\"".contains(it)));
        assert_eq!(found, expected, "{source}");
    }
}
