use crate::common::Sample;

#[test]
fn the_database() {
    let sample = Sample::new();
    sample.denies(&[
        "sqlite3 secrets/app.db .tables",
        "sqlite3 'file:private/app.db?mode=ro' .dump",
        "sqlite3 vendor/app.db 'create table t(a)'",
        "echo 'DROP TABLE t;' | sqlite3 vendor/app.db",
        "sqlite3 -init .env app.db .quit",
        "sqlite3 vendor/new.db 'select 1'",
    ]);
    sample.allows(&[
        "sqlite3 -readonly vendor/new.db 'select 1'",
        r#"sqlite3 vendor/lib/util.js "select * from t where verb = 'delete'""#,
        r#"sqlite3 -separator / app.db "select 'secrets/api.key'""#,
    ]);
}

#[test]
fn commands_and_functions() {
    let sample = Sample::new();
    sample.denies(&[
        "sqlite3 :memory: '.import --csv .env t'",
        "sqlite3 :memory: '.read .env'",
        "sqlite3 :memory: '.shell cat .env'",
        "sqlite3 :memory: '.sy cat .env'",
        r#"sqlite3 :memory: '.import "|cat .env" t'"#,
        "sqlite3 -cmd '.output vendor/a' app.db 'select 1'",
        "sqlite3 app.db '.backup vendor/a'",
        r#"sqlite3 :memory: "select readfile('.e' || 'nv')""#,
        r#"sqlite3 :memory: "select writefile('vendor/a', 'x')""#,
        r#"sqlite3 :memory: "ATTACH DATABASE 'secrets/app.db' AS s""#,
        r#"sqlite3 app.db "vacuum into 'vendor/a'""#,
        r#"sqlite3 :memory: "select data from fsdir('.')""#,
        "sqlite3 app.db <<END\nselect 1;\n.once vendor/a\nselect 2;\nEND",
    ]);
    sample.allows(&[
        "sqlite3 :memory: '.import README.md t' '.once out.csv'",
        r#"sqlite3 :memory: "select 1 -- readfile('.env')""#,
        r#"sqlite3 app.db "insert into files values ('.env')""#,
    ]);
}
