//! The verdicts on usable files, and the commands that a stop offers.

use std::path::Path;

use fastrand::Rng;
use shellfence::internals::model::call::{Action, Edit, Step};
use shellfence::internals::model::{access::Operation, path};
use shellfence::{Dialect, Environment, Guard, Site, Stop, ToolCall, Verdict};

use crate::common::{AMPLE_TIME, POLICY, Sample};

const VALUE: &str = "zq7canary4Rk9TmX2vLp8Wd";
const DIRECTIVES: &str = "!usable .env\n!usable .env.*\n!usable *.pem\n";

struct Project {
    sample: Sample,
    guard: Guard,
}

impl Project {
    fn new() -> Self {
        Self::with(DIRECTIVES)
    }

    fn with(directives: &str) -> Self {
        let sample = Sample::new();
        sample.write(".agentignore", [POLICY, directives].concat());
        sample.write(".env", format!("PORT=3000\nAPI_KEY={VALUE}\n"));
        sample.write("src/config.js", format!("export const key = '{VALUE}';\n"));
        let installed = Path::new(env!("CARGO_BIN_EXE_shellfence")).parent().unwrap();
        let variables = [
            ("HOME", path::from_os(&sample.home)),
            ("PATH", installed.to_str().unwrap().to_owned()),
        ];
        let environment =
            Environment::Fixed(variables.map(|(name, value)| (name.to_owned(), value)).into());
        let site = Site { roots: vec![sample.cwd()], directories: vec![sample.cwd()] };
        let guard = Guard::open(&site, environment).unwrap().with_time_limit(AMPLE_TIME);
        Self { sample, guard }
    }

    fn call(&self, command: &str) -> ToolCall {
        self.sample.call(command, Dialect::Bash)
    }

    fn tool_call(&self, action: Action, old: &str, new: &str) -> ToolCall {
        ToolCall {
            steps: vec![Step { cwd: self.sample.cwd(), action }],
            edits: vec![Edit { old: old.to_owned(), new: new.to_owned() }],
            ..ToolCall::default()
        }
    }

    fn offer(&self, call: &ToolCall) -> Option<String> {
        match self.guard.decide(call).stop? {
            Stop::Denied { suggestion, .. } | Stop::Exposes { suggestion, .. } => suggestion,
            _ => None,
        }
    }

    #[track_caller]
    fn expect(&self, verdict: Verdict, masked: bool, commands: &[&str]) {
        let decide = |command| self.guard.decide(&ToolCall { masked, ..self.call(command) });
        let wrong: Vec<_> = commands.iter().filter(|it| decide(it).verdict != verdict).collect();
        assert!(wrong.is_empty(), "expected {verdict}: {wrong:#?}");
    }
}

fn file(name: &str, operation: Operation) -> Action {
    Action::File { path: name.to_owned(), operation }
}

const LOADS: &[&str] = &[
    "node --env-file=.env src/app.js",
    "uv run --env-file .env pytest",
    "docker run --rm --env-file .env demo",
    "docker compose --env-file .env up -d",
    "docker compose --env-file .env config -q",
    "npx dotenv -e .env -- prisma migrate dev",
    "dotenv -- npm test",
    "./my-app --env-file .env",
    "npm run dev -- --env-file=.env",
    "dotenvx run -f .env.local -- npm start",
    "ssh -i certs/server.pem example.com uptime",
    "curl --key certs/server.pem https://example.com",
    "kubectl get pods --kubeconfig certs/server.pem",
    "kubectl --kubeconfig certs/server.pem config current-context",
];

const CREATIONS: &[&str] = &[
    "echo PORT=1 > docs/.env",
    "cp .env.example docs/.env && echo A=1 >> docs/.env && chmod 600 docs/.env",
    "cp .env.example docs/.env && sed -i s/TOKEN=/TOKEN=x/ docs/.env",
    "cp .env docs/",
    "cp .env .env.bak",
    "rsync -a .env docs/",
    "cp -r services/api services/web",
    "ln -s ../.env docs/.env",
];

const ENV_COMMANDS: &[&str] =
    &["shellfence env show .env | grep PORT", "timeout 5 shellfence env set .env A=1 B=a/b"];

#[test]
fn a_load_passes_only_while_output_is_masked() {
    let project = Project::new();
    project.expect(Verdict::Deny, false, LOADS);
    project.expect(Verdict::Allow, true, LOADS);
    for load in LOADS {
        let masked = format!("shellfence run -- {load}");
        assert_eq!(project.offer(&project.call(load)).as_ref(), Some(&masked));
        project.expect(Verdict::Deny, false, &[&format!("{masked}; {load}")]);
    }
}

#[test]
fn a_program_that_prints_what_it_loads_reads_it() {
    let printers = [
        "docker compose --env-file .env config",
        "dotenv -f .env list",
        "dotenv -e .env -p API_KEY",
        "dotenvx get -f .env",
        "kubectl --kubeconfig certs/server.pem config view --raw",
        "terraform console -var-file=.env",
        "shellfence run -- xxd .env",
        "dotenv -- printenv API_KEY",
    ];
    Project::new().expect(Verdict::Deny, true, &printers);
}

#[test]
fn nothing_passes_without_the_directive() {
    for commands in [LOADS, CREATIONS, ENV_COMMANDS] {
        Project::with("").expect(Verdict::Deny, true, commands);
    }
}

#[test]
fn a_file_may_be_created_or_copied_to_a_new_protected_path() {
    let project = Project::new();
    project.expect(Verdict::Allow, false, CREATIONS);
    let others = [
        "echo PORT=1 > .env",
        "echo PORT=1 > $UNKNOWN_DIRECTORY$(pick)/.env",
        "cp .env notes.txt",
        "cp .env .env.local",
        "cp .env docs/.env.example",
        "cp .env ../.env",
        "cp -r services/api ../api",
        "cp secrets/api.key docs/.env",
        "mv .env docs/.env",
        "rm .env",
        "cp .env docs/.env && cat docs/.env",
        "cp .env docs/.env && sed -i 'w /dev/stdout' docs/.env",
        "touch docs/.env; exec 3<>docs/.env; cp .env docs/.env; cat <&3",
        "ln -s ../notes.txt docs/.env; cp .env docs/.env",
        "ln README.md docs/.env; cp .env docs/.env",
        "ln -s ../.env docs/.env; echo > docs/.env",
        "echo A=1 > vendor/.env",
    ];
    project.expect(Verdict::Deny, true, &others);
}

#[test]
fn the_name_is_trusted_only_if_it_starts_this_binary() {
    let project = Project::new();
    project.sample.write("tools/shellfence", "#!/bin/sh\n");
    project.expect(Verdict::Allow, false, ENV_COMMANDS);
    let others = [
        "PATH=/nowhere shellfence env show .env",
        "PATH=$(pick):$PATH shellfence env show .env",
        "PATH=tools:$PATH shellfence env show .env",
        "tools/shellfence env set .env A=1",
        "alias shellfence=true; shellfence env show .env",
        "shellfence() { shift 2; \"$@\"; }; shellfence run -- node --env-file=.env src/app.js",
        "mkdir bin; cp /bin/sh bin/shellfence; PATH=bin:$PATH shellfence env show .env",
        "cd .. && shellfence run -- node --env-file=@ROOT@/.env app.js",
        "shellfence env show secrets/api.key",
        "ln -s ../secrets/api.key docs/.env; shellfence env show docs/.env",
        "ln -s ../vendor/lib/util.js docs/.env; shellfence env set docs/.env A=1",
    ];
    project.expect(Verdict::Deny, false, &others);
    let offer = project.offer(&project.call("PATH=/nowhere; cat .env")).unwrap();
    assert!(offer.starts_with("PATH=/nowhere; ") && offer.contains("/shellfence"), "{offer}");
}

/// `sf` stands for `shellfence`.
const OFFERS: &[(&str, &str)] = &[
    ("cat .env 2>/dev/null | head -50", "sf env show .env 2>/dev/null | head -50"),
    ("ls && cat .env && cat .env.local", "ls && sf env show .env && sf env show .env.local"),
    ("(cd services/api && grep -n A .env)", "(cd services/api && sf env show .env | grep -n A)"),
    ("grep PORT .env .env.example", "grep PORT <(sf env show .env) .env.example"),
    ("diff <(sort .env) README.md", "diff <(sf env show .env | sort) README.md"),
    ("wc -l < .env", "wc -l < <(sf env show .env)"),
    ("if [ -f .env ]; then cat .env; fi", "if [ -f .env ]; then sf env show .env; fi"),
    ("python3 -c \"print(open('.env').read())\"", "sf env show .env"),
    ("echo 'A=\"b c\"' >> .env && npm test", "sf env set .env 'A=b c' && npm test"),
    ("echo \"A=$(date +%s)\" >> .env", "sf env set .env \"A=$(date +%s)\""),
    ("echo >> .env; echo A=1 | tee -a .env", "true; sf env set .env A=1"),
    ("printf '\\nA=1\\nB=2\\n' >> .env", "sf env set .env A=1 B=2"),
    ("cat >> .env <<'EOF'\n# é\nA=1\nEOF\nnpm test", "sf env set .env A=1\nnpm test"),
    ("sed -i 's/^PORT=.*/PORT=4000/' .env", "sf env set .env PORT=4000"),
    ("[ -f .env ] || cp .env.example .env", "[ -f .env ] || cp -n .env.example .env"),
    ("dotenv -- npm test 2>&1 | tail", "sf run -c 'dotenv -- npm test 2>&1 | tail'"),
    ("dotenv -- printenv API_KEY", "sf run -c 'dotenv -- printenv API_KEY | wc -c'"),
    ("dotenv -- env | grep API", "sf run -c 'dotenv -- env | grep API | cut -d= -f1'"),
    (
        ". ./.env; echo $PORT ${API_KEY:0:4}; npm test",
        "sf run -c '. ./.env; echo $PORT ${API_KEY:+set}; npm test'",
    ),
    (
        ". ./.env; k=$API_KEY; echo $k | head -c 4",
        "sf run -c '. ./.env; k=$API_KEY; echo ${k:+set}'",
    ),
    (
        "shellfence run -c '. ./.env; echo $PORT; echo $API_KEY; make'",
        "sf run -c '. ./.env; echo $PORT; echo ${API_KEY:+set}; make'",
    ),
    ("dotenv -- make; cat .env", "sf run -c 'dotenv -- make; sf env show .env'"),
];

#[test]
fn a_stop_offers_the_same_job() {
    let project = Project::new();
    for (command, offer) in OFFERS {
        let expected = offer.replace("sf ", "shellfence ");
        assert_eq!(project.offer(&project.call(command)), Some(expected), "{command}");
    }
    project.sample.write("certs/server.pem", "-----BEGIN KEY-----\nMIIE\n-----END KEY-----\n");
    for command in ["cat certs/server.pem", "cp .env notes.txt", "rm .env"] {
        assert_eq!(project.offer(&project.call(command)), None, "{command}");
    }
}

#[test]
fn what_would_not_do_the_job_is_not_offered() {
    let project = Project::with("!usable .env\n!usable .env.*\n");
    project.sample.write("deploy.sh", ". ./.env\necho $API_KEY\nnpm publish\n");
    project.sample.write(".env.yml", "db:\n  user: me\n");
    let edit = project.tool_call(file(".env", Operation::Edit), "", "API_KEY=new");
    let cases = [
        (project.call("sh deploy.sh"), "Change the code"),
        (project.call("cat .env.yml"), "Continue without"),
        (project.call("echo A=1 >> .env.yml"), "not a dotenv file"),
        (project.call("echo API_KEY=new >> .env"), "API_KEY has a masked value"),
        (project.call("echo \"API_KEY=$(uuidgen)\" >> .env"), "API_KEY has a masked value"),
        (project.call("echo 'A=${PORT}' >> .env"), "the value for A has"),
        (edit, "API_KEY has a masked value"),
    ];
    for (call, why) in cases {
        let message = project.guard.decide(&call).message("it").unwrap();
        assert!(message.contains(why) && !message.contains("This passes"), "{message}");
    }
}

#[test]
fn a_hosts_file_tools_get_offers_too() {
    let project = Project::new();
    let patch = "*** Begin Patch\n*** Update File: .env\n@@\n+A=1\n*** End Patch\n";
    let cases = [
        (file(".env", Operation::Read), "", "", "show .env"),
        (file(".env", Operation::Edit), "PORT=3000", "PORT=3000\nA=b c", "set .env 'A=b c'"),
        (file(".env", Operation::Write), "", "API_KEY=<masked:API_KEY>\nA=1\n", "set .env A=1"),
        (Action::Patch(patch.to_owned()), "", "", "set .env A=1"),
    ];
    for (action, old, new, offer) in cases {
        let call = project.tool_call(action, old, new);
        assert_eq!(project.offer(&call), Some(format!("shellfence env {offer}")));
    }
    let creation = project.tool_call(file("docs/.env", Operation::Write), "", "A=1\n");
    assert_eq!(project.guard.decide(&creation).verdict, Verdict::Allow);
}

/// The command is taken from the message, as a model would take it.
#[test]
fn every_offer_passes() {
    let project = Project::new();
    let mut random = Rng::with_seed(13);
    let others = ["ls", "echo \"it's\tdone\"", "cd .", "cat README.md", "PATH=$PATH:tools"];
    let stopped: Vec<_> = OFFERS.iter().map(|(command, _)| command).chain(LOADS).collect();
    let mut offered = 0;
    for _ in 0..300 {
        let mut script = stopped[random.usize(..stopped.len())].to_string();
        for _ in 0..random.usize(..3) {
            let part = match random.bool() {
                true => others[random.usize(..others.len())],
                false => stopped[random.usize(..stopped.len())],
            };
            script = match random.u8(..4) {
                0 => format!("{part} && {script}"),
                1 => format!("{script}\n{part}"),
                2 => format!("if true; then {script}; fi; {part}"),
                _ => format!("({part}); {script}"),
            };
        }
        let message = project.guard.decide(&project.call(&script)).message("it").unwrap();
        assert!(!message.contains(VALUE));
        if let Some((_, offer)) = message.split_once("This passes: ") {
            offered += 1;
            project.expect(Verdict::Allow, false, &[offer]);
        }
    }
    assert!(offered > 280, "only {offered} offers");
}

#[test]
fn a_marker_is_not_written_over_its_value() {
    let project = Project::new();
    let text = "export const key = \"<masked:API_KEY>\";";
    for (name, is_refused) in [("src/config.js", true), ("README.md", false), ("new.js", false)] {
        let patch = format!("*** Begin Patch\n*** Update File: {name}\n@@\n+{text}\n*** End Patch");
        for call in [
            project.tool_call(file(name, Operation::Write), "", text),
            project.tool_call(Action::Patch(patch), "", ""),
            project.call(&format!("cat > {name} <<'EOF'\n{text}\nEOF")),
            project.call(&format!("echo '{text}' > draft && mv draft {name}")),
        ] {
            let expected = Stop::Marker { key: "API_KEY".to_owned(), file: name.to_owned() };
            assert_eq!(project.guard.decide(&call).stop, is_refused.then_some(expected));
        }
    }
    project.expect(Verdict::Allow, false, &["echo '<masked:OTHER>' >> src/config.js"]);
}

#[test]
fn a_host_does_not_mask_the_values_of_another_project() {
    let project = Project::new();
    project.sample.write("../other/.agentignore", ".env\n!usable .env\n");
    project.sample.write("../other/.env", "OTHER_KEY=wv3canary8Hq2ZnB6cJt5Xy\n");
    let load = ". ../other/.env && npm test";
    project.expect(Verdict::Allow, true, &[". ./.env && npm test"]);
    project.expect(Verdict::Deny, true, &[load]);
    let offer = project.offer(&ToolCall { masked: true, ..project.call(load) }).unwrap();
    assert!(offer.starts_with("shellfence run "), "{offer}");
}
