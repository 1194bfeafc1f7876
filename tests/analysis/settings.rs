use crate::common::Sample;

#[test]
fn an_exemption_covers_one_simple_command() {
    let sample = Sample::new();
    sample.write(".shellfence.toml", "allow = ['source \\.env', 'tee .*']\n");
    sample.allows(&["source .env && ls", "source .env 2>/dev/null", "tee vendor/a"]);
    sample.denies(&[
        "source .env; cat .env",
        "source .env > vendor/a",
        "tee $(cat .env)",
        "tee .agentignore",
        "tee .git/config",
        "X=1 source .env",
    ]);
}

#[test]
fn unresolved_follows_the_setting() {
    let (sample, command) = (Sample::new(), &["echo abc | decode | sh"]);
    sample.write(".shellfence.toml", "unresolved = 'allow'\n").allows(command);
    sample.write(".shellfence.toml", "unresolved = 'deny'\n").denies(command);
    sample.write(".shellfence.toml", "unresolved = 'ask'\n").cannot_resolve(command);
}
