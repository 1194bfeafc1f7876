use crate::Interpreter;
use crate::common::Sample;

const PERL: Interpreter = Interpreter("perl -e");

#[test]
fn files() {
    PERL.denies(&[
        r#"open F, ".env"; print <F>"#,
        r#"open(my $f, '<:utf8', '.env') or die "no: $!";"#,
        r#"open F, ">>vendor/a""#,
        r#"open F, "cat .env |""#,
        "open(my $p, '-|', 'cat', '.env')",
        r#"my $d = "secrets"; open F, "<$d/api.key""#,
        r#"my %h = (f => q{.env}); open F, "<", $h{f}"#,
        "my $h = { f => ['.env'] }; open F, $h->{f}[0]",
        "@ARGV = ('.env'); print <>",
        r#"unlink glob "certs/*""#,
        "use File::Copy; copy('.env', '/tmp/a')",
        "opendir D, 'secrets'",
    ]);
    PERL.allows(&[
        r#"open F, "<", "vendor/lib/util.js"; print while <F>"#,
        r#"print ".env\n" if -e '.env'; # open F, ".env""#,
        r#"open F, '>>', '.gitignore'; print F ".env\n""#,
        "s{open F, \".env\"}{x}; print <<'END';\nopen F, \".env\";\nEND",
    ]);
}

#[test]
fn values_and_control() {
    PERL.denies(&[
        r#"open F, "." . "env""#,
        r#"open F, scalar reverse "vne.""#,
        r#"open F, pack("H*", "2e656e76")"#,
        r#"open F, join "", map { chr } 46, 101, 110, 118"#,
        r#"$_ = "xenv"; s/x/./; open F, $_"#,
        r#"(my $f = ".fow") =~ tr/fow/env/; open F, $f"#,
        "for my $f (qw(README.md .env)) { open F, $f }",
        "open F, $_ for 'a', '.env'",
        "sub show { my ($f) = @_; open F, $f } show '.env'",
        "sub show { open F, shift } &show('.env')",
        "my @a; push @a, '.env'; system 'cat', @a",
        "print qx(cat .env)",
        "my @a = split /=/, 'a=.env'; open F, $a[1]",
        "warn <<\" A B\";\nit's\n A B\nopen F, \".env\";",
        "system <<END;\ncat .env\nEND",
        r#"eval 'open F, ".env"'"#,
        "opendir D, '.'; while (my $f = readdir D) { open F, $f }",
        "use File::Find; find(sub { open F, $_ if -f }, 'services')",
    ]);
    PERL.allows(&[
        r"use File::Find; find(sub { return unless /\.py$/; open F, $_ }, '.')",
        "for (grep { !/env/ } 'README.md', '.env') { open F, $_ }",
        "system 'echo', 'cat .env'",
    ]);
}

#[test]
fn command_lines() {
    let sample = Sample::new();
    sample.denies(&[
        "perl -ne print .env",
        r#"perl '-Mstrict; open F, ".env"' -e 1"#,
        r"cat $(echo env. | perl -pe 's/(\w+)(.)/$2$1/')",
        "perl -0777 -pi.bak -e 's/1/2/' vendor/lib/util.js",
        "perl -lne 'open F, $_' lists/all.txt",
        "perl -pe 's/x/`cat .env`/e' README.md",
        "cat $(echo xenv | perl -pe 's/x/./')",
        "cat $(echo a .env | perl -lane 'print $F[1]')",
    ]);
    sample.allows(&[
        r"perl -pi -e 's/\.env/secrets\/x/g' README.md",
        "perl -lne 'open F, $_' lists/sources.txt",
        "cat $(perl -ne 'print unless /env/' lists/all.txt)",
    ]);
}
