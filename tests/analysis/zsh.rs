use shellfence::{Dialect, Verdict};

use crate::common::Sample;

#[test]
fn zsh_reaches_other_files_than_bash() {
    let sample = Sample::new();
    sample.write("a1.pem", "");
    sample.expect(
        Dialect::Zsh,
        Verdict::Deny,
        &[
            "cat **/password.txt",
            "cat *(D)",
            "cat certs/(server|x).pem",
            "cat a<1-9>.p?m",
            "f='a .env'; cat ${=f}",
            "f='.e*'; cat ${~f}",
            "a=(x .env); cat $a",
            "a=(.env x); cat $a[1]",
            "f=.env.example; cat ${f:r}",
            "f=a,.env; cat ${(s:,:)f}",
            "< .env",
            "echo x > a > vendor/a",
            "echo .env | read f; cat $f",
            "setopt glob_dots; cat ?env",
            "=cat .env",
        ],
    );
    sample.expect(
        Dialect::Zsh,
        Verdict::Allow,
        &[
            "f='a .env'; cat $f",
            "f='.e*'; cat $f",
            "a=(.env x); cat $a[2]",
            "noglob cat .e*",
            "cat certs/*(/N)",
        ],
    );
}
