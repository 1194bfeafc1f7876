use crate::common::Sample;

#[track_caller]
fn assert_refused(sample: &Sample, command: &str, cause: &str) {
    let message = sample.decide(command).message("it").unwrap_or_default();
    assert!(message.contains(cause), "{}: {message}", &command[..command.len().min(60)]);
}

#[test]
fn each_limit_is_named() {
    let sample = Sample::new();
    assert_refused(&sample, "echo {1..999999999}", "100000 words");
    assert_refused(&sample, &format!("echo {}", "{a,b}".repeat(40)), "100000 words");
    assert_refused(&sample, &format!("touch {}b", "a/".repeat(16_000)), "256 directories");
    assert_refused(&sample, "f() { f; }; f", "200 levels");
    assert_refused(&sample, ":(){ :|:& };:", "200 levels");
    assert_refused(&sample, "x='eval $x'; eval $x", "200 levels");
    assert_refused(&sample, "echo sh s > s; sh s", "200 levels");
    assert_refused(&sample, &"$(".repeat(10_000), "200 levels");
    assert_refused(
        &sample,
        &format!("echo $(({}1))", "-".repeat(9).replace('-', "- ").repeat(900)),
        "200 levels",
    );
    assert_refused(&sample, &format!("x=aaaaaaaa; {}", "x=$x$x; ".repeat(40)), "128 MiB");
    assert_refused(&sample, &"a ".repeat(2_000_000), "128 MiB");
    assert_refused(&sample, &"a".repeat(5 << 20), "4 MiB");
}

#[test]
fn input_below_the_limits_is_followed() {
    let sample = Sample::new();
    let nested = |inner: &str| format!("{}{inner}{}", "echo $(".repeat(90), ")".repeat(90));
    let branches: String = (0..3000).map(|n| format!("other && v{n}=a\n")).collect();
    sample.allows(&[
        &nested("cat README.md"),
        &branches,
        "for i in {1..300}; do for j in {1..300}; do echo $i $j; done; done",
        "while :; do x=a$x; y=$y$x; done",
    ]);
    sample.denies(&[&nested("cat .env"), &(branches.clone() + "cat .env")]);
}

#[test]
fn running_out_of_time_is_a_deny() {
    let sample = Sample::new();
    let guard = sample.guard().with_time_limit(std::time::Duration::ZERO);
    let call = sample.call(&"true;".repeat(1000), shellfence::Dialect::Bash);
    assert!(guard.decide(&call).message("it").unwrap().contains("time limit"));
}

#[test]
fn with_no_policy_nothing_is_stopped() {
    Sample::empty().allows(&["cat .env", "echo {1..999999999}", "echo abc | decode | sh"]);
}

#[test]
fn many_variables_in_one_word_do_not_multiply() {
    let sample = Sample::new();
    let (unset, either) = ("$unset ".repeat(500), "$v".repeat(40));
    sample.allows(&[
        &format!("cat > a <<END\n{unset}\nEND"),
        &format!("v=a; other && v=b; echo \"{either}\" > a"),
    ]);
    sample.denies(&["cat .$a${b}e$c${d}n$e${f}v"]);
    sample.cannot_resolve(&[&format!("v=a; other && v=b; cat {either}")]);
}

#[test]
fn running_out_of_time_among_a_links_targets_is_a_deny() {
    let sample = Sample::new();
    let guard = sample.guard().with_time_limit(std::time::Duration::ZERO);
    // The clock is read only now and then, so the padding moves the point at which time is up.
    for padding in 0..64 {
        let links = "ln -s a l; x && ln -sf .env l; x && ln -sf b l; : < l";
        let call = sample.call(&(":;".repeat(padding) + links), shellfence::Dialect::Bash);
        assert_eq!(guard.decide(&call).verdict, shellfence::Verdict::Deny, "{padding}");
    }
}
