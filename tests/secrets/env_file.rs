//! Reading, listing and editing dotenv text.

use fastrand::Rng;
use shellfence::internals::model::dotenv;
use shellfence::internals::secrets::env_file::{EnvError, Template, set, show};

fn listed(contents: impl AsRef<[u8]>) -> String {
    show(contents.as_ref(), &Template::default()).unwrap().lines.join("\n")
}

fn edited(contents: impl AsRef<[u8]>, pair: &str) -> Result<Vec<u8>, EnvError> {
    set(contents.as_ref(), &Template::default(), &[pair.to_owned()])
}

#[test]
fn values_are_read_as_people_write_them() {
    for (text, value) in [
        ("\u{FEFF}export A=b c # note", "b c"),
        ("  A = 'b # c'  # note\r\n", "b # c"),
        ("A=b#c", "b#c"),
        ("A= # note", ""),
        ("A=\"b\r\nB=c\"", "b\nB=c"),
        (r#"A="b\n\"c\"""#, "b\n\"c\""),
        (r"A='it'\''s'", "it's"),
        (r"A='it\'s'", "it's"),
        (r"A='C:\'", r"C:\"),
        ("A=\"open", "open"),
        ("# A=\"b\"", "b"),
    ] {
        let read = Vec::from_iter(dotenv::entries(text).map(|it| (it.key, it.value.into_owned())));
        assert_eq!(read, [("A", value.to_owned())], "{text}");
    }
}

#[test]
fn only_plainly_harmless_values_are_shown() {
    let shown = "PORT=3000 DEBUG=True NODE_ENV=\"production\" TTL=30s RATE=0.25 API_KEY= S3_HOST=[::1]:80 \
        URL=http://localhost:3000/api/v1 DB=sqlite:///db.sqlite3 MAX_TOKENS=4096 logLevel=info PYTHONUNBUFFERED=";
    for line in shown.split(' ') {
        assert_eq!(listed(format!("# B=1\nexport {line} # note")), line);
    }
    let masked = "DB_PASSWORD=postgres API_KEY=1 CARD_PIN=1234 ACCOUNT=1234567 NAME=my-app A=${B} \
        DB=postgres://me:pw@localhost/app URL=http://localhost/?k=v URL=http://localhost.example.com \
        URL=http://localhost/zq7canary4rk9tmx2vlp8wd A=\"true A=true#x";
    for line in masked.split(' ') {
        let key = line.split('=').next().unwrap();
        assert_eq!(listed(line), format!("{key}=<masked:{key}>"));
    }
}

#[test]
fn no_part_of_a_value_is_taken_for_a_key() {
    let wrapped = "MIIBVQIBADANBgkqhkiG9w0BAQEFAASCAT8wggE7AgEAAkEAq7BFUpkGp3XQmvzx";
    for rest in [
        "K=\"a\nLEAK=1\n\"".to_owned(),
        "K='a\nLEAK=1".to_owned(),
        "K=\"{\"a\": \"b\",\nLEAK=1\n}\"".to_owned(),
        "K=a\\\nLEAK=1".to_owned(),
        "K=$(cat <<END\nLEAK=1\nEND\n)".to_owned(),
        "K=$'a\nLEAK=1\n'".to_owned(),
        "'K'=\"a\nLEAK=1\n\"".to_owned(),
        "K=-----BEGIN KEY-----\n\nLEAK=\n-----END KEY-----".to_owned(),
        format!("K={wrapped}\nLEAKABC="),
        format!("# K=\"a\n{wrapped}\nLEAKABC="),
        "LEAK\nLEAK: 1\nLEAKAB==\nLEAKq7Rk9TmX2vLp8Wd=1\n\nLEAKxQzPmWvT=".to_owned(),
    ] {
        let all = listed(format!("PORT=1\n{rest}\n"));
        assert!(all.starts_with("PORT=1") && !all.contains("LEAK"), "{rest}: {all}");
    }
}

#[test]
fn other_kinds_of_file_are_refused() {
    for text in [
        "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaA\nAAAECAwQF=\n-----END OPENSSH PRIVATE KEY-----\n",
        "apiVersion: v1\nusers:\n- user:\n    token: abc=\n    args: |\n      A=1\n",
        "[default]\nregion = local\noutput = json\n",
        "{\n  \"a\": \"b=c\"\n}",
        "c2VjcmV0dG9rZW4=\n",
        "A\0=\x001\0",
    ] {
        let shown = show(text.as_bytes(), &Template::default());
        assert!(matches!(shown, Err(EnvError::NotDotenv(_))), "{text}");
        assert!(matches!(edited(text, "A=1"), Err(EnvError::NotDotenv(_))), "{text}");
    }
}

#[test]
fn an_edit_keeps_every_other_byte() {
    for (before, pair, after) in [
        (&b""[..], "A=1", &b"A=1\n"[..]),
        (b"export B=1", "A=x y", b"export B=1\nexport A='x y'\n"),
        (b"\xEF\xBB\xBFA=1 # \xE9\r\nB=x", "A=2", b"\xEF\xBB\xBFA=2 # \xE9\r\nB=x"),
        (b"# A=old\r\n", "A=it's", b"# A=old\r\nA=\"it's\"\r\n"),
        (b"A=1\nA='2'# c\n", "A=3", b"A=3\nA=3 # c\n"),
        (b"A=1 # c", "A=", b"A='' # c"),
        (b"API_KEY= # c", "API_KEY=dev", b"API_KEY=dev # c"),
        (b"\xFF\xFEA\0=\x001\0", "A=2", b"\xFF\xFEA\0=\x002\0"),
        (b"\xFE\xFF\0#", "A=2", b"\xFE\xFF\0#\0\n\0A\0=\x002\0\n"),
    ] {
        assert_eq!(edited(before, pair).unwrap(), after, "{pair}");
    }
}

#[test]
fn an_edit_neither_replaces_nor_moves_a_secret() {
    for text in ["K=hidden", "K=hidden\nK=1", "K=1\nK=hidden", "A=1\nK: hidden"] {
        // The right guess fares as a wrong one does.
        for pair in ["K=1", "K=hidden"] {
            assert!(matches!(edited(text, pair), Err(EnvError::Masked(_))), "{text}");
        }
    }
    for value in ["${K}", "$K", "$(id)", "`id`", "a\nB=1", "a\rb", "<masked:K>", "'\"", r"a\"] {
        let refused = edited("K=hidden", &format!("LEAK={value}"));
        assert!(matches!(refused, Err(EnvError::BadValue { .. })), "{value}");
    }
    for pair in ["A", "=1", "1A=1", "A B=1", "A\nB=1", "#A=1"] {
        assert!(matches!(edited("", pair), Err(EnvError::BadPair)), "{pair}");
    }
    for pair in ["q7Rk9TmX2vLp8Wd=1", "A=-----BEGIN"] {
        assert!(matches!(edited("", pair), Err(EnvError::Unlisted)), "{pair}");
    }
    for text in ["K=\"open", "K=a\\", "K=it's", "K=-----BEGIN KEY-----\nabc"] {
        assert!(matches!(edited(text, "A=; env ;"), Err(EnvError::Open(1))), "{text}");
    }
}

/// A value made of what the readers of dotenv files treat specially.
pub fn awkward_value(rng: &mut Rng) -> String {
    let pieces =
        Vec::from_iter("a n 1 é 漢 # ' \" \\ = ~ ! ; & | ( ) * { } < > % : - $".split(' '));
    (0..rng.usize(..6))
        .map(|_| if rng.u8(..6) == 0 { " " } else { pieces[rng.usize(..pieces.len())] })
        .collect()
}

#[test]
fn an_edit_sets_its_key_and_changes_nothing_else() {
    let lines = [
        "A=1",
        "export A='true' # c",
        "A=",
        "A = \"2\"#c",
        "B=hidden",
        "# A=hidden",
        "",
        "C=\"hidden\nA=hidden\"",
        "D='hidden",
        "hidden words",
        "E=hidden\\",
    ];
    let others = |text: &str| {
        let others = dotenv::entries(text).filter(|it| it.key != "A" || it.is_commented_out);
        Vec::from_iter(others.map(|it| (it.key.to_owned(), text[it.value_span].to_owned())))
    };
    let (mut rng, mut accepted) = (Rng::with_seed(13), 0);
    for _ in 0..3000 {
        let chosen = Vec::from_iter((0..rng.usize(..6)).map(|_| lines[rng.usize(..lines.len())]));
        let newline = ["\n", "\r\n"][rng.usize(..2)];
        let before = ["", "\u{FEFF}"][rng.usize(..2)].to_owned() + &chosen.join(newline);
        let listing = show(before.as_bytes(), &Template::default());
        assert!(!format!("{listing:?}").contains("hidden"), "{before}");
        let value = awkward_value(&mut rng);
        let Ok(after) = edited(&before, &format!("A={value}")) else { continue };
        let after = String::from_utf8(after).unwrap();
        let set = dotenv::entries(&after).filter(|it| it.key == "A" && !it.is_commented_out);
        let set = Vec::from_iter(set);
        assert!(!set.is_empty() && set.iter().all(|it| it.value == value), "{before}\n{after}");
        assert_eq!(others(&after), others(&before));
        assert!(after.starts_with(&before[..set[0].value_span.start.min(before.len())]));
        accepted += 1;
    }
    assert!(accepted > 1000, "{accepted}");
}
