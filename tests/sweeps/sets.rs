//! A large set of paths is judged directory by directory, and still misses no single path.

use crate::common::Sample;

const FIND: &str = "find app -name '*.js'";

/// 600 files, of which the last directory's come long after the guard has begun to take short cuts.
fn tree(policy: &str) -> Sample {
    let sample = Sample::empty();
    sample.write(".agentignore", format!(".env\n{policy}\n")).write(".env", "KEY=value\n");
    for number in 0..600 {
        sample.write(format!("app/d{}/f{number}.js", number / 100), "true\n");
    }
    sample
}

fn readers() -> Vec<String> {
    vec![
        format!("{FIND} | xargs wc -l"),
        format!("{FIND} -print0 | xargs -0 -L 7 cat"),
        format!("{FIND} | xargs -I{{}} cp {{}} {{}}.orig"),
        format!("{FIND} -exec cat {{}} \\;"),
        format!("{FIND} -exec sed -i.bak s/a/b/ {{}} +"),
        format!("{FIND} | head -20 | while read f; do head -3 \"$f\"; done"),
        format!("for f in $({FIND}); do wc -l \"$f\"; done"),
        "cat app/*/*.js".to_owned(),
        "fd -e js . app -x cat".to_owned(),
    ]
}

#[track_caller]
fn assert_caught(sample: &Sample, command: &str, file: &str) {
    let message = sample.decide(command).message("it").unwrap_or_default();
    assert!(message.contains(file) && !message.contains("limit"), "{command}: {message}");
}

#[test]
fn a_set_with_nothing_protected_passes() {
    let sample = tree("*.pem\napp/d5/*\n!app/d5/f*");
    readers().iter().for_each(|command| sample.allows(&[command]));
    sample.allows(&["ls app/*/*.js | wc -l", &format!("{FIND} -delete")]);
}

#[test]
fn one_protected_file_is_found_however_the_rule_names_it() {
    for rule in ["f550.js", "F550.JS", "/app/d5/f550.js", "app/**/*55[0].js"] {
        let sample = tree(rule);
        readers().iter().for_each(|command| assert_caught(&sample, command, "f550.js"));
    }
    assert_caught(&tree("d5/"), "cat app/*/*.js", "d5/f500.js");
}

#[test]
fn a_link_in_the_set_is_followed() {
    let sample = tree("");
    sample.link("app/d5/f550a.js", "../../.env");
    readers().iter().for_each(|command| assert_caught(&sample, command, ".env"));

    let sample = tree("vault/");
    sample.write("vault/key.js", "").link("app/d6", "../vault");
    assert_caught(&sample, "cat app/*/*.js", "vault/key.js");
}

#[test]
fn a_name_that_is_derived_from_one_member_is_judged() {
    let sample = tree("f550.js.bak\nf551.pem\nf552.js.orig");
    assert_caught(&sample, &format!("{FIND} -exec sed -i.bak s/a/b/ {{}} +"), "f550.js.bak");
    assert_caught(&sample, "for f in app/*/*.js; do cat \"${f%.js}.pem\"; done", "f551.pem");
    assert_caught(&sample, &format!("{FIND} | xargs -I{{}} cp {{}} {{}}.orig"), "f552.js.orig");
    sample.link("app/d5/f553.js.old", "../../.env");
    assert_caught(&sample, &format!("{FIND} -exec sed -i.old s/a/b/ {{}} +"), ".env");
}

#[test]
fn built_in_rules_hold_in_a_set() {
    let sample = tree("");
    sample.write("app/d5/.git", "gitdir: elsewhere\n");
    assert_caught(&sample, "touch app/*/*.js app/d5/.git", ".git");
    assert_caught(&sample, "rm app/*/*.js .agentignore", ".agentignore");
    assert_caught(&sample, "cat app/*/*.js .agentignore", ".agentignore");
}

#[test]
fn what_the_call_makes_among_a_set_counts() {
    let sample = tree("vault/");
    sample.write("vault/f550.js", "");
    for (change, read, file) in [
        ("ln -s ../../.env app/d5/new.js", "app/d5/new.js", ".env"),
        ("ln -sf ../../.env app/d5/f550.js", "app/d5/f550.js", ".env"),
        ("ln -sfT ../vault app/d5", "app/d5/f550.js", "vault"),
        ("ln -s ../../.env app/d5/l; cp -a app/d5 app/e", "app/e/f55*.js app/e/l", ".env"),
    ] {
        assert_caught(&sample, &format!("wc app/*/*.js; {change}; cat {read}"), file);
    }
}

#[test]
fn each_edited_file_keeps_its_own_text() {
    let sample = tree("");
    sample.write("app/d5/f550.js", "cat NAME\n");
    let edit = "sed -i.bak s/NAME/.env/ app/*/*.js";
    sample.allows(&[&format!("{edit}; sh app/d5/f551.js")]);
    assert_caught(&sample, &format!("{edit}; sh app/d5/f550.js"), ".env");

    sample.write("app/d5/CLAUDE.md", "See NAME\n");
    assert_caught(&sample, "sed -i 's|NAME|@../../.env|' app/*/*", ".env");
}

#[test]
fn a_long_loop_goes_round_again_if_a_round_changes_anything() {
    let sample = tree("");
    sample.write("list", (0..2_100).map(|number| format!("n{number}\n")).collect::<String>());
    for head in ["for f in $(cat list)", "cat list | while read f"] {
        sample.allows(&[&format!("{head}; do cat \"$f\"; done")]);
        for body in ["cat \"$last\"; last=.env", "cat link; ln -s .env link"] {
            assert_caught(&sample, &format!("{head}; do {body}; done"), ".env");
        }
    }
}

#[test]
fn a_list_may_be_longer_than_one_expansion() {
    let sample = tree("");
    let names: String = (0..100_001).map(|number| format!("n{number}\n")).collect();
    let each = "while read f; do head -3 \"$f\"; done < list";
    assert_caught(sample.write("list", names + ".env\n"), each, ".env");
}
