use shellfence::Stop;

use crate::common::Sample;

#[track_caller]
fn suggestion(sample: &Sample, command: &str) -> Option<String> {
    match sample.decide(command).stop {
        Some(Stop::Denied { suggestion, .. }) => suggestion,
        other => panic!("{command} gave {other:?}"),
    }
}

#[track_caller]
fn suggests(sample: &Sample, pairs: &[(&str, &str)]) {
    for &(command, narrower) in pairs {
        assert_eq!(suggestion(sample, command).as_deref(), Some(narrower));
    }
}

#[test]
fn each_program_gets_its_own_options() {
    suggests(
        &Sample::committed(),
        &[
            ("grep -rn KEY services", "grep -rn KEY services --exclude=.env"),
            ("grep -r -- -x services", "grep -r --exclude=.env -- -x services"),
            (
                "grep -r x certs services",
                "grep -r x certs services --exclude=.env --exclude=server.pem",
            ),
            ("rg KEY", "rg KEY -g '!server.pem'"),
            ("ag KEY", "ag KEY --ignore=server.pem"),
            ("tar czf a.tgz services", "tar czf a.tgz --exclude=.env services"),
            ("zip -r a.zip services", "zip -r a.zip services -x .env '*/.env'"),
            ("rsync -a services/ out", "rsync --exclude=.env -a services/ out"),
            ("diff -rN certs docs", "diff -rN certs docs --exclude=server.pem"),
        ],
    );
}

#[test]
fn find_is_told_what_to_pass_over() {
    suggests(
        &Sample::new(),
        &[
            (
                "find certs -type f -exec cat {} +",
                "find certs ! -name '*.pem' -type f -exec cat {} +",
            ),
            ("find services | xargs cat", "find services ! -name .env | xargs cat"),
            ("cat $(find services -type f)", "cat $(find services ! -name .env -type f)"),
            ("(cd services; find . | xargs cat)", "(cd services; find . ! -name .env | xargs cat)"),
            (
                "for f in $(find certs); do cat $f; done",
                "for f in $(find certs ! -name '*.pem'); do cat $f; done",
            ),
            (
                "find . -maxdepth 3 -name '*.js' -o -name '*.ts' | xargs rm",
                r"find . -maxdepth 3 ! -path '*/vendor/*' \( -name '*.js' -o -name '*.ts' \) | xargs rm",
            ),
        ],
    );
    for command in ["find src; cat .env", "find services -name '.env*' | xargs cat"] {
        assert_eq!(suggestion(&Sample::new(), command), None, "{command}");
    }
}

#[test]
fn an_offer_covers_every_sweep() {
    suggests(
        &Sample::committed(),
        &[
            (
                "grep -ri a services | head; grep -rl b certs",
                "grep -ri a services --exclude=.env | head; grep -rl b certs --exclude=server.pem",
            ),
            (
                "find certs | xargs cat; find services | xargs cat; rg x",
                "find certs ! -name '*.pem' | xargs cat; find services ! -name .env | xargs cat; \
                 rg x -g '!server.pem'",
            ),
            (
                "git grep x && grep -r x services",
                "git grep x ':(top,exclude)certs/server.pem' && grep -r x services --exclude=.env",
            ),
        ],
    );
}

#[test]
fn many_files_give_few_options() {
    let sample = Sample::empty();
    sample.write(".agentignore", "*.pem\nkeys/\n/app/config.json\n").write("app/config.json", "");
    for number in 0..40 {
        sample.write(format!("d{number}/{number}.pem"), "").write(format!("keys/{number}"), "");
    }
    suggests(
        &sample,
        &[
            (
                "grep -r x .",
                "grep -r x . --exclude='*.pem' --exclude=config.json --exclude-dir=keys",
            ),
            ("rg x", "rg x -g '!*.pem' -g '!/app/config.json' -g '!keys'"),
        ],
    );
}

#[test]
fn a_file_name_stays_text() {
    let sample = Sample::empty();
    sample.write(".agentignore", "*.pem\n").write("it's $(x) {a,b}*.pem", "");
    for command in ["grep -r x .", "rg x", "tar cf a.tar ."] {
        let narrower = suggestion(&sample, command).unwrap();
        let words = shell_words::split(&narrower).unwrap();
        assert!(words.iter().any(|word| word.contains("it's $")), "{narrower}");
    }
}

#[test]
fn nothing_is_suggested_that_would_not_do_the_job() {
    let sample = Sample::new();
    for command in ["grep -r x private", "rm -r certs", "grep -r x certs; cat .env"] {
        assert_eq!(suggestion(&sample, command), None, "{command}");
    }
}
