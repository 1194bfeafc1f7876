//! Scripts on disk, and code that is huge, endless or nonsense.

use shellfence::Verdict;

use crate::Interpreter;
use crate::common::Sample;

const INTERPRETERS: [Interpreter; 8] = [
    Interpreter("python3 -c"),
    Interpreter("node -e"),
    Interpreter("perl -e"),
    Interpreter("ruby -e"),
    Interpreter("php -r"),
    Interpreter("awk --"),
    Interpreter("sed --"),
    Interpreter("sqlite3 :memory:"),
];

#[test]
fn on_disk_only_definite_accesses_count() {
    let sample = Sample::new();
    sample
        .write("tools/show.py", "\u{FEFF}import os\r\ndef main():\r\n    open(os.path.dirname(__file__) + '/../.env')\r\nif __name__ == '__main__':\r\n    main()\r\n")
        .write("tools/option.py", "import argparse\np = argparse.ArgumentParser()\np.add_argument('--from-file', default='.env')\nopen(p.parse_args().from_file)\n")
        .write("tools/show.js", "#!/usr/bin/env node\nrequire('fs').readFileSync(__dirname + '/../.env')\n")
        .write("tools/unused.py", "def never():\n    open('.env')\n")
        .write("tools/vague.py", "import tool\ntool.process('.env')\nopen(tool.home() + '/.env')\n");
    sample.denies(&[
        "python3 tools/show.py",
        "python3 -m tools.show",
        "python3 tools/option.py",
        "./tools/show.js",
        "node tools/show",
    ]);
    sample.allows(&[
        "python3 tools/unused.py",
        "python3 tools/vague.py",
        "python3 tools/option.py --from-file README.md",
    ]);
    let walk =
        "import os, tool\nfor f in os.listdir('.'):\n    if tool.skips(f): continue\n    open(f)\n";
    sample
        .write("tools/sifts.py", walk)
        .write("tools/reads.py", walk.replace("tool.skips(f)", "f == 'src'"));
    sample.allows(&["python3 tools/sifts.py"]);
    sample.denies(&["python3 tools/reads.py", "python3 < tools/sifts.py"]);
    sample.denies(&["echo 'open(input() + \"/.env\")' > a.py; python3 a.py"]);
}

#[test]
fn endless_work_does_not_hide_what_follows() {
    let wasters = [
        "while True: pass",
        "import os\nwhile os.popen('echo a').read(): open(os.popen('echo b').read())",
        "def f(n): return f(n + 1) + f(n + 2)\nf(0)",
        "s = 'ab'\nfor a in 'abcdefgh':\n for b in 'abcdefgh':\n  for c in 'abcdefgh':\n   for d in 'abcdefgh':\n    for e in 'abcdefgh': s += s",
        "l = [1]\nfor a in 'abcdefgh':\n for b in 'abcdefgh': l = l + l",
        "l = [1]\nfor a in 'abcdefgh':\n for b in 'abcdefgh': l.extend(l)",
        "s = 'exec(s)'; exec(s)",
        &format!("s = 'a'{}", " + 'a'".repeat(20_000)),
    ];
    let sample = Sample::new();
    for waster in wasters {
        let verdict = |name| {
            let code = format!("{waster}\ndef show(p): open(p)\nfor p in ['a', '{name}']: show(p)");
            sample.decide(&INTERPRETERS[0].command(&code)).verdict
        };
        assert_eq!(verdict("b"), Verdict::Allow, "{waster:.80}");
        assert_ne!(verdict(".env"), Verdict::Allow, "{waster:.80}");
    }
    INTERPRETERS[2].allows(&["my @a; push @a, \\@a; open F, \"@a\""]);
    sample.cannot_resolve(&[
        "cat \"$(echo a | sed ':a;s/a/aa/;ba')\"; cat \"$(echo a | sed ':a;ba')\"",
    ]);
}

#[test]
fn deep_nesting_is_refused() {
    let sample = Sample::new();
    for interpreter in &INTERPRETERS[..6] {
        for opener in ["(", "!", "f(", "a = "] {
            // Python's chain of targets is flat.
            let is_flat = opener == "a = " && interpreter.0.starts_with("python");
            let opener = if is_flat { "lambda: " } else { opener };
            let decision =
                sample.decide(&interpreter.command(&format!("x = {}", opener.repeat(50_000))));
            let message = decision.message("it").unwrap_or_default();
            assert!(message.contains("nests deeper"), "{} {opener}: {message}", interpreter.0);
        }
    }
}

#[test]
fn nonsense_that_names_nothing_is_never_a_failure() {
    let pieces: Vec<_> = r#"( ) [ ] { } ( ) ' " ` ''' \ / // /* # $ @ % & * ** , , ; : :: ? . .. ... = == => -> += =~ < > << <<A <<< | ! - + ++
        é 𝄞 0 1 -1 9223372036854775807 a b f $a @a %a $_ ${ #{ f' r" s y tr q qw m if else elif for in of while do end def class
        function sub my lambda return yield print open eval split join map range getline BEGIN case try with import from as .x [::"#
        .split_whitespace()
        .chain([" ", " ", "\n", "\n  "])
        .collect();
    let (sample, mut random) = (Sample::new(), fastrand::Rng::with_seed(7));
    let guard = sample.guard();
    let rounds = std::env::var("ROUNDS").map_or(500, |rounds| rounds.parse().unwrap());
    for interpreter in INTERPRETERS.iter().cycle().take(INTERPRETERS.len() * rounds) {
        let glue = if random.bool() { " " } else { "" };
        let code: Vec<_> =
            (0..random.usize(1..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let command = format!("test \"$(echo a b | {})\"", interpreter.command(&code.join(glue)));
        let decision = guard.decide(&sample.call(&command, shellfence::Dialect::Bash));
        let message = decision.message("it").unwrap_or_default();
        assert!(
            decision.verdict != Verdict::Deny || message.contains(".agentignore:"),
            "{command}\n{message}"
        );
    }
}

#[test]
fn lines_end_where_the_interpreter_ends_them() {
    let sample = crate::Sample::new();
    let read = "require('fs').readFileSync('.env')";
    for (program, code, is_read) in [
        ("python3", "# c\rif 1:\r  open('.env')\r".to_owned(), true),
        ("python3", "#!/usr/bin/python3\ropen('.e\\\rnv')".to_owned(), true),
        ("python3", "\u{FEFF}open('.e\\\r\nnv')".to_owned(), true),
        ("python3", "if False:\n  pass\n\x0copen('.env')".to_owned(), true),
        ("python3", "# c\x0copen('.env')".to_owned(), false),
        ("node", format!("// c\r{read}"), true),
        ("node", format!("// c\u{2028}{read}"), true),
        ("node", format!("1;\u{a0}\u{FEFF}\x0b{read}"), true),
        ("node", "const\u{a0}f\u{a0}= '.env'; require('fs').readFileSync(f)".to_owned(), true),
        ("php", "<?php // c\rreadfile('.env');".to_owned(), true),
        ("php", "<?php # c ?><?php readfile('.env');".to_owned(), true),
        ("perl", "# c\ropen(F, '.env');".to_owned(), false),
        ("perl", "print <<E;\r\na\r\nE\r\nopen(F,\x0b'.env');".to_owned(), true),
        ("ruby", "# c\rFile.read('.env')".to_owned(), false),
        ("ruby", "File.read(\".e\\\r\nnv\")".to_owned(), true),
    ] {
        sample.write("script", &code);
        let verdict = sample.decide(&format!("{program} script")).verdict;
        assert_eq!(verdict == shellfence::Verdict::Deny, is_read, "{program}: {code:?}");
    }
}
