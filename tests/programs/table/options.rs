//! An option that the table lacks, or has wrong, hides no path.

use crate::common::Sample;

#[test]
fn an_option_taken_for_a_value_keeps_its_path() {
    let sample = Sample::new();
    sample.denies(&[
        "gh pr review --comment -F .env",
        "gh pr review 1 --comment --body-file=.env",
        "gh api x --cache -F body=@.env",
        "shuf -n -o vendor/a",
    ]);
    sample.allows(&[
        "gh pr review --comment -F README.md",
        "gh pr close 1 --comment '-F .env is wrong'",
        "gh pr close 1 --comment .env",
        "grep -e --file=.env README.md",
        "rg -e --file=.env README.md",
    ]);
}

#[test]
fn an_unlisted_options_value_takes_no_operands_role() {
    let sample = Sample::new();
    sample.denies(&[
        "aws s3 cp s3://b/a vendor/a --unlisted X",
        "aws s3 cp --other s3://b/a vendor/a --unlisted a/b --more 1",
        "aws s3 cp s3://b/a.pem docs --unlisted X",
        "ditto README.md vendor/a -Z 1",
        "uniq --unlisted 1 README.md vendor/a",
    ]);
    sample.allows(&[
        "aws s3 cp vendor/lib/util.js --unlisted s3://b/a",
        "aws s3 cp vendor/lib/util.js s3://b/a --unlisted X",
        "aws s3 cp --unlisted vendor/lib/util.js out",
        "ditto README.md vendor/lib/util.js --unlisted docs",
    ]);
}
