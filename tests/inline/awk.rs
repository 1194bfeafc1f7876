use crate::common::Sample;

#[test]
fn files() {
    let sample = Sample::new();
    sample.denies(&[
        "awk 1 .env",
        "awk -F: -v a=b '{ print $1 }' c=d .env",
        "awk -f .env README.md",
        "gawk -i inplace 1 vendor/lib/util.js",
        r#"awk 'BEGIN { ARGV[1] = ".env"; ARGC = 2 } 1'"#,
    ]);
    sample.allows(&[
        r#"awk '/.env/ { print ".env" }' README.md"#,
        "awk -v f=secrets/api.key '{ print f }' g=secrets/x vendor/lib/util.js",
        r#"awk '$1 > ".env"' README.md"#,
    ]);
}

#[test]
fn redirections_and_commands() {
    let sample = Sample::new();
    sample.denies(&[r#"awk 'BEGIN { while ((getline line < ".env") > 0) print line }'"#, "awk -v f=.env 'BEGIN { getline < f; print }'", r#"awk '{ print > "vendor/" $1 }' README.md"#, "awk '{ print > FILENAME }' vendor/lib/util.js", r#"awk '{ printf("%s", $0) >> "vendor/a" }' README.md"#, r#"awk 'BEGIN { "cat .env" | getline x; print x }'"#, r#"awk 'BEGIN { print "cat .env" | "sh" }'"#, r#"awk 'BEGIN { d = "secrets"; system("cat " d "/api.key") }'"#, r#"awk 'function show(f) { system(sprintf("cat %s", f)) } BEGIN { show(".env") }'"#, r#"awk 'BEGIN { n = split("a .env", f, " "); for (i = 1; i <= n; i++) system("cat " f[i]) }'"#, r#"awk '{ system("cat " $0) }' lists/all.txt"#, "find . -type f | awk '{ while ((getline l < $0) > 0) print l }'"]);
    sample.allows(&[
        r#"awk '{ system("cat " $0) }' lists/sources.txt"#,
        r#"awk '!/env/ { system("cat " $0) }' lists/all.txt"#,
        r#"awk '{ print $1 / 2, $2 / 3 > "/dev/stderr" }' README.md"#,
        r#"awk '{ if (a > ".env") print (a > "vendor/a") }' README.md"#,
        r#"awk '{ print | "sort" } END { close("sort") }' README.md"#,
    ]);
}

#[test]
fn output() {
    let sample = Sample::new();
    sample.denies(&[
        "cat $(echo a .env | awk '{ print $2 }')",
        "cat $(echo a:.env | awk -F: '{ print $NF }')",
        "cat $(awk 'NR == 2' lists/all.txt)",
        "cat $(awk '!seen[$0]++' lists/all.txt)",
        r#"cat $(awk 'BEGIN { printf "%c%s", 46, "env" }')"#,
        r#"cat $(echo xenv | awk '{ sub(/x/, "."); print }')"#,
        r#"cat $(echo a b | awk '{ $2 = ".env" } 1')"#,
        r#"awk '{ print "cat", $1 }' lists/all.txt | sh"#,
        "find . -type f | awk 'NR > 1' | xargs cat",
        "find . -type f | awk '{ a[NR] = $0 } END { for (i in a) print a[i] }' | xargs cat",
        r#"find . -type f | awk '{ print gensub(/x/, "y", 1) }' | xargs cat"#,
    ]);
    sample.allows(&[
        "cat $(echo README.md .env | awk '{ print $1 }')",
        "cat $(awk 'NR == 1' lists/all.txt)",
        "cat $(awk '{ print; exit }' lists/all.txt)",
        r"find . -type f | awk '/\.py$/' | xargs cat",
        r#"find . -type f | awk -F. '$NF == "md" { print }' | xargs cat"#,
    ]);
}
