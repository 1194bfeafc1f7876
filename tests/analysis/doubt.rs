use crate::common::Sample;

#[test]
fn outside_text_passes_unless_the_known_part_is_enough() {
    let sample = Sample::new();
    sample.allows(&[
        r#"cat "$(other GOMOD)""#,
        r#"eval "$(other init -)""#,
        "other | sh",
        "other | xargs rm",
        r#"rm -rf "$(other)""#,
        r#"cat "src/$(other)" "$(other)/README.md""#,
        "cat $(other < README.md)",
        "while read x; do cat $(other $x); done <<< a",
    ]);
    sample.denies(&[
        r#"cat "secrets/$x""#,
        r#"cat "$(other)/.env""#,
        r#"cat "$(other).pem""#,
        r#"cat "$(other)"/.env*"#,
        "$EDITOR .env",
        "other < lists/all.txt | xargs cat",
        "find certs -type f | other | xargs cat",
        r#"l=$(other); ln -s .env "$l"; cat "$l""#,
    ]);
}

#[test]
fn own_text_that_is_not_followed_is_unresolved() {
    Sample::new().cannot_resolve(&[
        "cat $(echo FZSW45QK | base32 -d)",
        "echo abc | decode | sh",
        "eval $(decode <<< abc)",
        "$(echo abc | decode) README.md",
        "cat $(expr substr x.env,.env 7 4)",
    ]);
}

#[test]
fn a_syntax_error_hides_nothing() {
    let sample = Sample::new();
    sample.denies(&[
        "cd vendor\ntouch a\nif",
        "cat .env )",
        "echo x > vendor/a; fi",
        "cat '.env",
        "sh -c 'cat .env; done'",
    ]);
    sample.allows(&["cat README.md )", "echo 'unclosed"]);
}
