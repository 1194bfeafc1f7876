//! On macOS a command is read as its BSD tools would, and as GNU's.

use crate::common::{AMPLE_TIME, Sample};
use shellfence::{Dialect, Environment, Guard, Site, Verdict};

/// `system` is a value of bash's `OSTYPE`.
pub fn guard_on(sample: &Sample, system: &str) -> Guard {
    let Environment::Fixed(mut variables) = sample.environment() else { unreachable!() };
    variables.insert("OSTYPE".into(), system.into());
    let site = Site { roots: vec![sample.cwd()], directories: vec![sample.cwd()] };
    Guard::open(&site, Environment::Fixed(variables)).unwrap().with_time_limit(AMPLE_TIME)
}

#[track_caller]
fn expect(system: &str, verdict: Verdict, commands: &[&str]) {
    let sample = Sample::new();
    sample.write("pkg/vendor/a.js", "").write("pkg/b.js", "");
    sample.write(".agentignore", crate::common::POLICY.replace("vendor/", "/vendor/"));
    let guard = guard_on(&sample, system);
    let is_wrong =
        |command: &&&str| guard.decide(&sample.call(command, Dialect::Bash)).verdict != verdict;
    let wrong: Vec<_> =
        commands.iter().filter(|it| !sample.lacks_link_for(it)).filter(is_wrong).collect();
    assert!(wrong.is_empty(), "expected {verdict:?} on {system}: {wrong:#?}");
}

#[test]
fn what_only_bsd_tools_reach_is_denied_only_there() {
    let commands = [
        "sed -l p .env.local",
        "cp -S certs/server.pem out",
        "/bin/cp -R pkg/ .",
        "cp -r config out",
        "install -S .env.local out",
        "fmt -p .env",
        "ls -w secrets",
        "ls -lI secrets",
        "tar -cf a.tar -L config",
        "tar -cf a.tar -H config/current",
        "tar -cf a.tar -I lists/all.txt src",
        "script -t 0 log rm vendor/lib/util.js",
    ];
    expect("darwin24", Verdict::Deny, &commands);
    expect("linux-gnu", Verdict::Allow, &commands);
}

#[test]
fn gnu_tools_may_be_installed_too() {
    let commands = ["cp -S .pem README.md docs/guide.md", "tar -cf a.tar -n .", "base64 -i.env"];
    expect("darwin24", Verdict::Deny, &commands);
}

#[test]
fn ordinary_work_goes_on() {
    let commands = [
        "sed -i '' s/a/b/ README.md",
        "sed -l s/a/b/ src/main.py",
        "sed -n 1,5p README.md",
        "cp -R config out",
        "cp -R pkg docs",
        "cp -r src/ docs",
        "gcp -r config out",
        "gcp -R pkg/ .",
        "install -Dm755 vendor/lib/util.js out/a",
        "base64 -i README.md -o out",
        "tar czf a.tgz --exclude .env services",
        "ls -la",
    ];
    expect("darwin24", Verdict::Allow, &commands);
}

#[test]
fn options_that_gnu_lacks_count_everywhere() {
    let sample = Sample::new();
    sample.denies(&[
        "bsdtar -cf a.tar -L config",
        "bsdtar -cf a.tar -H config/current",
        "bsdtar -cf a.tar -I lists/all.txt",
        "bsdtar -cf a.tar --include '*.key' .",
        "bsdtar -cf a.tar @secrets/old.tar",
        "chmod -N .env",
        "xattr -rc .",
        "xattr -dr com.apple.quarantine services",
    ]);
    sample.allows(&[
        "bsdtar -cf a.tar -H config",
        "bsdtar -cf a.tar -n .",
        "bsdtar -cf a.tar --include '*.py' services src",
        "xattr -rc src",
    ]);
}
