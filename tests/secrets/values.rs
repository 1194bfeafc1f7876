//! What counts as a secret value, and where values are found.

use std::collections::BTreeSet;

use shellfence::internals::model::access::Permission;
use shellfence::internals::model::credential::{Strength, names_a_secret, secret_part};
use shellfence::internals::policy::{GuardFiles, Policies, Query};
use shellfence::internals::secrets::masker::Masker;
use shellfence::internals::secrets::{collect, holds_credential};
use shellfence::{Environment, Site};

use crate::common::Sample;

const RANDOM: &str = "q7Vx2LmZ9pRt4KwB8nYc3HdF";
const PLAIN: &str = "Tr0ub4dor-3x";
const HEX: &str = "9f2c4e71b8a3d6055c1e7f90a4b2d83c6e5f1a07";
const UUID: &str = "3f2b8c1e-9a47-4d06-b5e3-7c1d0a9f6e42";

fn policies(sample: &Sample) -> Policies {
    let site = Site { roots: vec![sample.cwd()], directories: vec![sample.cwd()] };
    Policies::load(&site, &sample.environment(), GuardFiles::default()).unwrap()
}

fn values(sample: &Sample) -> BTreeSet<String> {
    let secrets = collect(&policies(sample), &sample.environment()).unwrap();
    secrets.into_iter().map(|secret| secret.value).collect()
}

fn values_in(name: &str, contents: impl AsRef<[u8]>) -> BTreeSet<String> {
    values(Sample::empty().write(".agentignore", format!("/{name}\n")).write(name, contents))
}

fn filled(text: &str) -> String {
    text.replace("@R", RANDOM).replace("@P", PLAIN).replace("@H", HEX).replace("@U", UUID)
}

#[test]
fn a_key_names_a_secret_by_its_words() {
    let secret = "DB_PASSWORD PGPASSWORD MYSQL_PWD apiKey APIKey GITHUB_TOKEN SECRET_KEY_BASE \
        _authToken client-secret spring.datasource.password API_KEY_2 SLACK_WEBHOOK_URL SMTP_PASS";
    let other = "PWD OLDPWD SSH_AUTH_SOCK TOKENIZERS_PARALLELISM MAX_TOKENS DB_PASSWORD_FILE PATH \
        KEYBOARD MONKEY GIT_AUTHOR_NAME XAUTHORITY GIT_ASKPASS GIT_CONFIG_KEY_0 GPG_KEY TOKEN_TTL \
        PUBLIC_KEY USE_AUTH secretName PASSWORD_STORE_DIR AUTH_URL";
    secret.split(' ').for_each(|key| assert!(names_a_secret(key), "{key}"));
    other.split(' ').for_each(|key| assert!(!names_a_secret(key), "{key}"));
}

#[test]
fn the_secret_part_of_a_value_has_a_strength() {
    use Strength::{Plain, Random, Wordlike};
    for (key, value, secret, strength) in [
        ("ANYTHING", "@R", "@R", Random),
        ("ANYTHING", "@H", "@H", Random),
        ("API_KEY", "@U", "@U", Random),
        ("PASSWORD", "@P", "@P", Plain),
        ("PASSWORD", "correct horse battery staple", "correct horse battery staple", Plain),
        ("SECRET", "0123456789abcdef0123", "0123456789abcdef0123", Plain),
        ("PASSWORD", "postgres", "postgres", Wordlike),
        ("PASSWORD", "password123", "password123", Wordlike),
        ("JWT_SECRET", "dev-secret-change-me", "dev-secret-change-me", Wordlike),
        ("Authorization", "Bearer @R", "@R", Random),
        ("DATABASE_URL", "postgres://app:@P@db:5432/app", "@P", Plain),
        ("DATABASE_URL", "mysql://app:p@ss/w0rd#9@db/app?x=a@b", "p@ss/w0rd#9", Plain),
        ("CACHE", "redis://:redis@localhost", "redis", Wordlike),
        ("REMOTE", "https://@R@git.example.com/a.git", "@R", Random),
        ("HOOK", "https://hooks.example.com/services/T01/@R", "@R", Random),
        ("Default", "Server=db;User Id=sa;Password=@P;", "@P", Plain),
    ] {
        let value = filled(value);
        let found = secret_part(key, &value).map(|(part, strength)| (&value[part], strength));
        assert_eq!(found, Some((&*filled(secret), strength)), "{key}={value}");
    }
}

#[test]
fn ordinary_settings_are_no_secrets() {
    let settings = "PORT=3000 DEBUG=true NODE_ENV=development APP=my-app TENANT=@U GIT_SHA=@H \
        URL=http://localhost:3000/@me MAIL=no-reply@example.com MODEL=model-3-5-large-20241022 \
        DB=app.c9akciq32rbl7x.eu-west-1.db.example.com TARGET=x86_64-unknown-linux-gnu \
        CLASS=AbstractSingletonProxyFactoryBean AT=2024-01-15T10:30:00Z API_KEY= TOKEN=${OTHER} \
        API_KEY=your-api-key-here SECRET=<fill-in> PASSWORD=xxxxxxxx AUTH=false \
        APP_CREDENTIALS=/etc/app/account.json SSH_KEY=~/.ssh/id URL=postgres://app:${PW}@db/app";
    for setting in filled(settings).split(' ') {
        let (key, value) = setting.split_once('=').unwrap();
        assert_eq!(secret_part(key, value), None, "{setting}");
    }
}

#[test]
fn generated_tokens_are_found_under_any_key() {
    let mut random = fastrand::Rng::with_seed(13);
    let letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    for alphabet in [letters, &letters[26..], "0123456789abcdef", &format!("{letters}+/")] {
        let mut token = || {
            String::from_iter(
                (0..32).map(|_| alphabet.as_bytes()[random.usize(..alphabet.len())] as char),
            )
        };
        let tokens = Vec::from_iter((0..2000).map(|_| token()));
        let missed = |key| tokens.iter().filter(|token| secret_part(key, token).is_none()).count();
        assert_eq!(missed("API_KEY"), 0, "{alphabet}");
        assert!(missed("OTHER") <= 20, "{} of 2000 in {alphabet}", missed("OTHER"));
    }
}

const FORMATS: &[(&str, &str)] = &[
    (".env", "PORT=3000\nexport A=\"@R\" # live\n# OLD_PASSWORD=@P\n# token: ask the team\n"),
    (".envrc", "use flake\nexport PASSWORD='@P'\nexport B=\"@R\"\n"),
    ("prod.json", "{\n\"db\": {\"password\": \"@P\", \"port\": 5432},\n\"tokens\": [\"@R\"]\n}\n"),
    ("prod.yaml", "env:\n  - name: DB_PASSWORD\n    value: @P\nid: @U\n# token: @R\n"),
    ("prod.toml", "[db]\npassword = '@P'\nhost = \"db\"\n[[api]]\nkeys = [\"@R\"]\n"),
    ("prod.ini", "[db]\npassword = @P # from the console\nuser = app\n; token: @R\n"),
    ("app.properties", "db.password @P\napi.token=q7Vx2LmZ9pRt\\\n  4KwB8nYc3HdF\n"),
    ("prod.tfvars", "region = \"eu-west-1\"\ndb = { password = \"@P\", token = \"@R\0\" }\n"),
    (".npmrc", "//registry.example.com/:_authToken=@R\n_password=@P\n"),
    (".netrc", "machine a.example login me password @P\nmachine b.example\n  password @R\n"),
    (".pgpass", "db:5432:app:me:@P\n*:*:*:you:@R\n"),
    (".git-credentials", "https://me:@P@a.example\nhttps://me:@R@b.example\n"),
    ("settings.xml", "<password>@P</password>\n<add key=\"ApiKey\" value=\"@R\"/>\n"),
    ("wp-config.php", "<?php\ndefine('DB_PASSWORD', '@P');\n$token = \"@R\";\n"),
    ("broken.json", "{\"a\" \"b\" \"c\", \"password\": \"@P\",\n\"token\": \"@R\n"),
    ("broken.yaml", "a: [\n\t- name: PASSWORD\n\t  value: @P\n}\ntoken: @R\n"),
    ("broken.toml", "[db\npassword = @P\ntoken = \"@R\n"),
];

#[test]
fn each_format_gives_its_secrets_however_it_is_saved() {
    let expected = BTreeSet::from([RANDOM, PLAIN].map(str::to_owned));
    for (name, text) in FORMATS {
        let text = filled(text);
        let marked = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        let wide = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
        for saved in [text.as_bytes(), text.trim_end().as_bytes(), marked.as_bytes(), &wide] {
            assert_eq!(values_in(name, saved), expected, "{name}");
        }
    }
}

#[test]
fn an_env_file_gives_the_value_that_any_loader_would_read() {
    let lines = ["='@P'; export B=1", "=@P; B=1", "=@P npm start", "=@P#old", "=${A:-@P}", "=\"@P"];
    for line in lines {
        assert!(values_in(".env", filled(&format!("PASSWORD{line}\n"))).contains(PLAIN), "{line}");
    }
}

#[test]
fn a_private_key_is_secret_and_a_certificate_is_not() {
    let block = |label, body| format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n");
    let body = format!("{RANDOM}\n{RANDOM}");
    let key = block("EC PRIVATE KEY", &*body);
    assert_eq!(values_in("a.pem", block("CERTIFICATE", HEX) + &key), [body.clone()].into());
    assert!(values_in("a.json", serde_json::json!({ "k": key }).to_string()).contains(&body));
    assert!(values_in(".env", format!("K=\"{key}\"\n")).contains(&body));
}

#[test]
fn lone_and_encoded_values_are_found() {
    assert!(values_in("deploy", filled("@R\n")).contains(RANDOM));
    assert!(values_in("db_password.txt", filled("@P\n")).contains(PLAIN));
    assert!(values_in(".vault_pass", "open sesame 42\n").contains("open sesame 42"));
    assert!(
        values_in("accessKeys.csv", filled("Name,Secret access key\nci,@R\n")).contains(RANDOM)
    );
    assert!(values_in("secrets/db", filled("@P\n")).contains(PLAIN));
    assert!(values_in("secret.yaml", "data:\n  password: VHIwdWI0ZG9yLTN4\n").contains(PLAIN));
    assert!(values_in("config.json", r#"{"auth": "bWU6VHIwdWI0ZG9yLTN4"}"#).contains(PLAIN));
    assert!(values_in(".env", filled("CONFIG='{\"password\":\"@P\"}'\n")).contains(PLAIN));
}

#[test]
fn what_all_tokens_of_a_kind_share_is_not_masked() {
    let header = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9";
    let start = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7";
    let sample = Sample::empty();
    sample.write(".agentignore", ".env\na.pem\n");
    sample.write(".env", format!("JWT={header}.e30.{RANDOM}\nTOKEN=made-up-api03-{HEX}\n"));
    sample.write("a.pem", format!("-----BEGIN PRIVATE KEY-----\n{start}{}", RANDOM.repeat(20)));
    let masker = Masker::new(&collect(&policies(&sample), &sample.environment()).unwrap());
    let ordinary = format!("{header}.other made-up-api03-… MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8A");
    assert_eq!(masker.mask(ordinary.as_bytes()), ordinary.as_bytes());
    assert_eq!(masker.keys_in(&HEX.as_bytes()[9..21]), ["TOKEN"]);
}

#[test]
fn source_and_data_give_no_hashes_or_words() {
    for (name, text) in [
        ("package-lock.json", r#"{"js-tokens": "4.0.0", "token": "@R"}"#),
        ("app.log", "token=@R\n"),
        ("manifest.json", r#"{"main.js": "@H", "key": "@U", "id": "@R"}"#),
        ("users.csv", "@U,@H\n@R\n"),
        ("notes.md", "Password: ask the administrator\n@H\n"),
        ("keys.ts", "const token = next(); const key = 'user_profile_v2'; hash = '@H';\n"),
        ("labels.py", "PASSWORD = 'Enter your password'\nTOKEN = 'access_token_header'\n"),
        ("syntax.rs", "// colon_token: Token![:],\nlet token_range = \"%d,%d-%d,%d:\";\n"),
        ("http.py", "headers = {'Set-Cookie': 'number=7'}\n"),
        (".env.example", "API_KEY=put-the-real-one-in-here\n"),
        ("blob", "\0\0token=@R\n"),
    ] {
        assert_eq!(values_in(name, filled(text)), BTreeSet::new(), "{name}");
    }
}

#[test]
fn only_unreadable_files_outside_dependency_trees_are_read() {
    let sample = Sample::empty();
    sample.write(".agentignore", ".env*\n!.env.ci\nsecrets/\nlocked/ -w\nvendor/own/key\n");
    let read = [".env", "a/b/c/.env.local", "secrets/x/y.ini", "dist/app/.env", "vendor/own/key"];
    let unread = [".env.ci", "locked/a.ini", "node_modules/a/.env", "py/lib/.env", ".git/.env"];
    for name in read.iter().chain(&unread) {
        sample.write(name, format!("PASSWORD=1{name}!\n"));
    }
    sample.write("py/pyvenv.cfg", "");
    assert_eq!(values(&sample), read.map(|name| format!("1{name}!")).into());
}

#[test]
fn the_search_denies_what_the_policy_denies() {
    let mut random = fastrand::Rng::with_seed(13);
    let mut text = |parts: &str| -> String {
        let parts = Vec::from_iter(parts.split(' '));
        (0..random.usize(1..4)).map(|_| parts[random.usize(..parts.len())]).collect()
    };
    let (sample, mut denied) = (Sample::empty(), 0);
    for _ in 0..150 {
        let [first, second] = [(); 2].map(|()| text("a B .a é / * * ** ? a/"));
        let lines = format!("{first}\n!{second}\n");
        let policies = policies(sample.write(".agentignore", &lines));
        for at in 0..60 {
            let path = format!("{}/{}{}", sample.cwd(), ["", "a/"][at % 2], text("a A b .a É"));
            let query = Query::new(&path, Permission::Read, at % 3 == 0);
            let expected = policies.decide_entry(&query).unwrap().is_some();
            assert_eq!(
                policies.denies_reading_entry(&path, query.is_directory),
                expected,
                "{lines}"
            );
            denied += usize::from(expected);
        }
    }
    assert!(denied > 300, "only {denied} paths are denied");
}

#[cfg(unix)]
#[test]
fn the_users_own_policy_and_links_are_followed_and_pipes_are_not() {
    let sample = Sample::empty();
    sample.write("../home/.config/shellfence/agentignore", ".config/tool/hosts.yml\n*.key\n");
    sample.write("../home/.config/tool/hosts.yml", filled("token: @R\n"));
    sample.write("../home/.ssh/api.key", HEX);
    sample.write("../elsewhere", filled("PASSWORD=@P\n")).link(".env", "../elsewhere");
    sample.write(".agentignore", ".env*\nsecrets\n").link("secrets", ".").link(".env.a", ".env.a");
    assert!(sample.command("mkfifo").arg(".env.pipe").status().unwrap().success());
    assert_eq!(values(&sample), [RANDOM, PLAIN, HEX].map(str::to_owned).into());
    std::fs::remove_file(sample.root.join(".agentignore")).unwrap();
    assert_eq!(values(&sample), [RANDOM, HEX].map(str::to_owned).into());
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_fails_to_be_read_is_named() {
    let sample = Sample::empty();
    // A regular file whose first byte gives an I/O error.
    sample.write(".agentignore", ".env\n").link(".env", "/proc/self/mem");
    let error = collect(&policies(&sample), &sample.environment()).unwrap_err().to_string();
    assert!(error.contains("/.env cannot be read: Input/output error"), "{error}");
}

#[test]
fn the_environment_gives_what_it_declares_secret() {
    let variables = "API_TOKEN=@R DATABASE_URL=postgres://a:@P@db BUILD=@H PWD=/a/b \
        SSH_AUTH_SOCK=/tmp/ssh-x/agent.1 MAX_TOKENS=4096 TOKEN_FILE=token TOKENIZERS_PARALLELISM=no";
    let variables = filled(variables);
    let pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
    let environment = Environment::Fixed(pairs.map(|(k, v)| (k.into(), v.into())).collect());
    let secrets = collect(&policies(&Sample::empty()), &environment).unwrap();
    assert_eq!(Vec::from_iter(secrets.iter().map(|it| &it.key)), ["DATABASE_URL", "API_TOKEN"]);
    assert!(!format!("{secrets:?}").contains(RANDOM));
}

#[test]
fn a_file_holds_a_credential_only_if_it_has_a_real_one() {
    assert!(holds_credential(".npmrc", filled("//r.example/:_authToken=@R\n").as_bytes()));
    assert!(!holds_credential(".npmrc", b"//r.example/:_authToken=${NPM_TOKEN}\n"));
    assert!(!holds_credential("compose.yaml", b"POSTGRES_PASSWORD: postgres\n"));
}

#[test]
fn no_text_makes_a_reader_panic() {
    let mut random = fastrand::Rng::with_seed(13);
    let parts = "password key é \u{FDD0} = : :_ \" ' \\ \n # { } [ ] < > , - @ :// $ & * \
        -----BEGIN_ ----- PRIVATE_KEY eyJ . / @R _";
    let parts = Vec::from_iter(parts.split(' ').map(|part| filled(&part.replace('_', " "))));
    for _ in 0..400 {
        let text: String = (0..24).map(|_| &*parts[random.usize(..parts.len())]).collect();
        for (name, _) in FORMATS {
            let holds = holds_credential(name, text.as_bytes());
            assert_eq!(holds, holds_credential(name, format!("\u{FEFF}{text}").as_bytes()));
        }
    }
}

#[test]
fn a_wide_tree_is_searched_whole() {
    let sample = Sample::empty();
    sample.write(".agentignore", ".env\n");
    let expected = BTreeSet::from_iter((0..1100).map(|number| format!("{RANDOM}{number}")));
    for (number, value) in expected.iter().enumerate() {
        sample.write(format!("apps/{number}/.env"), format!("API_KEY={value}\n"));
    }
    assert_eq!(values(&sample), expected);
}
