//! Files that a program shows or changes without their being named.

use crate::common::Sample;
use shellfence::{Dialect, ToolCall, Verdict};

const SECRET: &str = "API_KEY=zq7Kd93mXw01LpRt55vB\n";
const COMPOSE: &str = "services:
  api: {image: a, env_file: .env}
  worker: {image: a, environment: ['TOKEN=${API_KEY}']}
  plain: {image: a}
";

fn project(files: &[(&str, &str)]) -> Sample {
    let sample = Sample::new();
    sample.write(".env", SECRET);
    for (name, text) in files {
        sample.write(name, text);
    }
    sample
}

#[test]
fn compose_loads_silently_and_prints_on_request() {
    for text in [COMPOSE.to_owned(), format!("\u{feff}{}", COMPOSE.replace('\n', "\r\n"))] {
        let sample = project(&[("compose.yaml", &text)]);
        sample.denies(&[
            "docker compose config",
            "cd src && docker compose config --format json",
            "docker compose run --rm api env",
            "docker compose exec worker printenv TOKEN",
        ]);
        sample.allows(&[
            "docker compose up -d",
            "docker compose config --services",
            "docker compose config --no-interpolate",
            "docker compose run api npm test",
            "docker compose exec plain env",
            "docker compose exec api printenv PATH",
        ]);
    }
}

#[test]
fn kustomize_shows_its_generators_files_unless_they_go_to_the_cluster() {
    let sample = project(&[("kustomization.yaml", "secretGenerator:\n- envs: [.env]\n")]);
    sample.denies(&["kustomize build", "kubectl kustomize .", "kubectl apply -k . -o yaml"]);
    sample.allows(&["kubectl apply -k .", "kustomize build src", "kustomize build --help"]);
}

#[test]
fn direnv_hands_on_what_the_envrc_loads() {
    let sample = project(&[(".envrc", "dotenv # keys\n")]);
    sample.denies(&["direnv exec . env", "cd src && direnv export bash"]);
    sample.allows(&["direnv allow", "direnv exec . ls", "eval \"$(direnv export bash)\" && ls"]);
}

#[test]
fn git_shows_its_settings_only_when_asked_for_those_that_may_be_secret() {
    let sample = Sample::committed();
    sample.write(".agentignore", ".git/config\n");
    sample.denies(&["git config -l", "git config get remote.a.url", "cd src; git remote -v"]);
    sample.allows(&["git config user.name", "git config --global -l", "git remote"]);
}

#[test]
fn a_credential_printer_stops_only_if_its_file_is_protected() {
    let sample = project(&[("secrets/hosts.yml", ""), ("src/hosts.yml", "")]);
    sample.denies(&["GH_CONFIG_DIR=secrets gh auth token"]);
    sample.allows(&["GH_CONFIG_DIR=src gh auth token", "GH_CONFIG_DIR=secrets gh pr list"]);
}

/// A sample whose home directory has protected `files`.
fn with_home(files: &[&str]) -> Sample {
    let sample = project(&[]);
    for name in files {
        sample.write(sample.home.join(name), SECRET);
    }
    sample.write(sample.home.join(".config/shellfence/agentignore"), files.join("\n"));
    sample
}

#[test]
fn a_printed_credential_may_be_handed_on_but_not_shown() {
    let sample = with_home(&[".config/gh/hosts.yml", ".config/gcloud/credentials.db"]);
    sample.write(
        "package.json",
        r#"{"scripts": {"a": "T=$(gh auth token) x", "b": "gh auth token"}}"#,
    );
    sample.write("Makefile", "T = $(shell gh auth token)\nloud:\n\tx $(T)\nquiet:\n\t@x $(T)\n");
    sample.allows(&[
        "GH_TOKEN=$(gh auth token) cmd",
        "curl -H \"Authorization: $(gh auth token)\" https://example.com",
        "curl -H \"Authorization: Bearer $(gcloud auth print-access-token)\" https://example.com",
        "gh auth token | docker login ghcr.io -u me --password-stdin",
        "gh auth token > /dev/null",
        "npm run a",
        "make quiet",
    ]);
    sample.denies(&[
        "gh auth token",
        "rtk gh auth token",
        "timeout 5 sh -c 'gh auth token' | cat",
        "echo $(gh auth token)",
        "gh auth token | cut -c1-8",
        "gh auth token > token.txt",
        "gh auth token | tee token.txt > /dev/null",
        "export T=$(gh auth token); env",
        "set -x; T=$(gh auth token)",
        "curl -sv -H \"Authorization: $(gh auth token)\" https://example.com",
        "python3 -c \"import os; print(os.popen('gh auth token').read())\"",
        "python3 -c \"import subprocess as s; print(s.check_output(['gh', 'auth', 'token']))\"",
        "node -e \"console.log(require('child_process').execSync('gh auth token').toString())\"",
        "T=$(gh auth token) python3 -c \"import os; print(os.environ['T'])\"",
        "ruby -e 'puts `gh auth token`'",
        "perl -e 'print `gh auth token`'",
        "gh auth status --show-token | cmd",
        "npm run b",
        "rtk npm b",
        "rtk npm run b",
        "make loud",
    ]);
    sample.expect(Dialect::PowerShell, Verdict::Deny, &["gh auth token", "$t = gh auth token; $t"]);
    sample.denies(&["cmd /c 'gh auth token'"]);
}

/// Ways to let out a secret, where `@` is a command that prints it.
const LEAKS: &[&str] = &[
    "cp <(@) out",
    "install <(@) src/",
    "@ | cp /dev/stdin out",
    "@ | cp /dev/stdin /dev/stdout",
    "@ | dd of=out",
    "@ | sort -o out > /dev/null",
    "@ | sed -n \"w out\"",
    "@ | split",
    "split <(@)",
    "@ | node -e \"process.stdin.pipe(process.stdout)\"",
    "@ | node -e \"process.stdin.pipe(process.stderr)\"",
    "@ | node -e \"process.stdin.pipe(fs.createWriteStream('out'))\"",
    "@ | python3 -c \"import sys; print(sys.stdin.read(), file=sys.stderr)\"",
    "@ | python3 -c \"import sys; open('out', 'w').write(sys.stdin.read())\"",
    "@ | python3 -c \"import sys, shutil; shutil.copyfileobj(sys.stdin, sys.stdout)\"",
    "@ | python3 -c \"import sys; sys.stdout.writelines(sys.stdin)\"",
    "@ | ruby -ne print",
    "@ | ruby -e 'IO.copy_stream(STDIN, STDOUT)'",
    "@ | perl -e 'print <STDIN>'",
    "@ | php -r 'fpassthru(STDIN);'",
    "@ | php -r 'readfile(\"php://stdin\");'",
    "@ | php -R 'echo $argn;'",
    "@ | python3",
    "$(@)",
    "timeout 5 $(@)",
    "export $(@)",
    "cat $(@)",
    "cat < $(@)",
    "stat $(@)",
    "touch $(@) 2> /dev/null",
    "T=$(@); ls \"$T\"",
    "T=$(@); cd \"$T\"",
];

/// Ways to hand it on.
const USES: &[&str] = &[
    "@ | cp /dev/stdin /dev/null",
    "@ | deploy > out",
    "deploy --token-file <(@) > out",
    "@ | node -e \"process.stdin.pipe(process.stdout)\" | deploy",
    "@ | python3 -c \"import sys; print(len(sys.stdin.read()))\"",
    "cat $(@) 2> /dev/null",
    "git clone https://me:$(@)/a.git",
    "scp README.md $(@):/tmp",
    "vercel deploy --token $(@)",
];

#[test]
fn a_secret_gets_out_by_a_copy_by_inline_code_or_in_an_error_message() {
    let sample = with_home(&[".config/gh/hosts.yml"]);
    sample.write(".agentignore", ".env\n!usable .env\n");
    sample.write(".env", format!("# keys\nDATA=build/data\n{SECRET}"));
    let guard = sample.guard();
    let expect = |verdict, command: &str| {
        let call = ToolCall { masked: true, ..sample.call(command, Dialect::Bash) };
        assert_eq!(guard.decide(&call).verdict, verdict, "{command}");
    };
    for (forms, verdict) in [(LEAKS, Verdict::Deny), (USES, Verdict::Allow)] {
        for form in forms {
            expect(verdict, &form.replace('@', "gh auth token"));
            expect(verdict, &format!(". ./.env; {}", form.replace('@', "echo $API_KEY")));
        }
    }
    expect(Verdict::Allow, ". ./.env; mkdir -p $DATA; cd $DATA");
    expect(Verdict::Allow, "eval \"$(cat .env)\"; env $(cat .env) deploy");
    sample.denies(&["gh auth token | sh", "$(gh auth token | cut -c1-8)"]);
}

#[test]
fn a_printed_credential_may_be_assigned() {
    let sample = with_home(&[".config/gh/hosts.yml", ".aws/credentials"]);
    let export = "aws configure export-credentials --format env";
    sample.allows(&[&format!("eval \"$({export})\" && deploy")]);
    sample.denies(&[export, &format!("eval \"$({export})\"; env")]);
    sample.denies(&["aws configure export-credentials | deploy"]);
    let uses = ["$env:X = gh auth token; deploy", "$t = gh auth token; deploy $t"];
    sample.expect(Dialect::PowerShell, Verdict::Allow, &uses);
    let leaks = [
        "$env:X = gh auth token; $env:X",
        "gh auth token | Out-File out",
        "gh auth token | findstr g",
        "Get-Content (gh auth token)",
        "Start-Process gh 'auth token' -NoNewWindow",
    ];
    sample.expect(Dialect::PowerShell, Verdict::Deny, &leaks);
}

#[test]
fn terraform_may_not_back_a_protected_state_up_to_a_readable_file() {
    let scripts = r#"{"scripts": {"up": "terraform apply"}}"#;
    let sample = project(&[
        ("terraform.tfstate", "{}"),
        ("a/terraform.tfstate", "{}"),
        ("package.json", scripts),
    ]);
    let changes = [
        "terraform apply",
        "terraform import a.b c",
        "terraform refresh",
        "tofu -chdir=a destroy",
        "npm run up",
    ];
    sample.write(".agentignore", "*.tfstate\n");
    sample.denies(&changes);
    sample.allows(&["terraform plan", "terraform apply -help", "terraform -chdir=src apply"]);
    let message = format!("{:?}", sample.decide("terraform apply").message("it"));
    assert!(message.contains("to terraform.tfstate.backup, which may be read"), "{message}");
    sample.write(".agentignore", "*.tfstate*\n");
    sample.allows(&changes);
}

#[test]
fn a_program_keeps_its_own_hidden_file_up_to_date() {
    let sample = with_home(&[".kube/config"]);
    sample.write("terraform.tfstate", "{}").write("secrets/kube", "");
    sample.write(".agentignore", "*.tfstate\n*.tfstate.backup\nsecrets/\n");
    sample.allows(&[
        "terraform plan",
        "terraform apply -auto-approve",
        "terraform import a.b c",
        "ssh $(terraform output -raw ip) uptime",
        "kubectl config use-context dev",
        "kubectl config set-context --current --namespace web",
        "aws eks update-kubeconfig --name dev",
    ]);
    sample.denies(&[
        "terraform output -raw ip",
        "terraform apply -backup=copy.json",
        "terraform import -state-out=copy.json a.b c",
        "terraform state rm a.b",
        "kubectl config delete-user me",
        "aws eks update-kubeconfig --name dev --dry-run",
        "KUBECONFIG=secrets/kube kubectl config use-context dev",
        "kubectl --kubeconfig secrets/kube config use-context dev",
    ]);
    sample.write(".agentignore", "*.tfstate -w\n");
    sample.denies(&["terraform apply"]);
}

#[test]
fn a_dotenv_tool_shows_only_what_it_prints() {
    let scripts = r#"{"scripts": {
        "lint": "dotenv-linter .env", "db": "psql $(dotenv get API_KEY)", "port": "dotenv -p PORT",
        "x": "cmd $(dotenvx get API_KEY)", "key": "dotenv get API_KEY", "p": "dotenv -p API_KEY",
        "all": "dotenvx get | cmd", "fix": "dotenv-linter fix ."}}"#;
    let sample =
        project(&[("package.json", scripts), (".env", &format!("# a\nPORT=80\n{SECRET}"))]);
    sample.allows(&["npm run lint", "npm run db", "npm run port", "npm run x", "dotenv-linter"]);
    sample.denies(&["npm run key", "npm run p", "npm run all", "npm run fix"]);
    sample.denies(&["dotenv-linter .env", "cmd $(dotenv get API_KEY)"]);
    sample.write(".env", "zq7Kd93mXw01LpRt55vB\n");
    sample.denies(&["npm run lint", "dotenv-linter check ."]);
}

#[test]
fn compose_run_sees_files_through_its_volumes() {
    let sample = project(&[("compose.yaml", COMPOSE)]);
    sample.denies(&[
        "docker compose run -v ./.env:/a plain cat /a",
        "docker compose run --volume $PWD:/w plain cat /w/.env",
    ]);
    sample
        .allows(&["docker compose run -v ./src:/w plain ls /w", "docker compose exec plain ls -v"]);
}
