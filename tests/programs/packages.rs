//! Package scripts. What each manager runs was seen with the real one: see `docs/projects.md`.

use serde_json::{Value, json};

use crate::common::Sample;

const SHOW: &str = "cat .env";

fn project(scripts: Value) -> Sample {
    let sample = Sample::new();
    sample.write("package.json", json!({ "name": "root", "scripts": scripts }).to_string());
    sample
}

/// `@x/api` has a protected file and shows it. `web` has the same scripts, and they are harmless.
fn monorepo() -> Sample {
    let sample = Sample::new();
    let package = |name, x| json!({ "name": name, "scripts": { "x": x, "postinstall": x } });
    sample.write("package.json", r#"{"workspaces": ["services/*"], "scripts": {"x": "true"}}"#);
    sample.write("pnpm-workspace.yaml", "packages:\n  - 'services/**'\n");
    sample.write("services/api/package.json", package("@x/api", SHOW).to_string());
    sample.write("services/web/package.json", package("web", "true").to_string());
    sample.write("services/web/node_modules/a/package.json", package("a", SHOW).to_string());
    sample
}

#[test]
fn every_manager_runs_a_script() {
    let sample = project(json!({ "show": SHOW, "ok": "echo .env", "test": SHOW }));
    let runners = "npm run,npm -s run-script,pnpm,pnpm run,yarn,yarn run,bun,bun run,deno task,\
                   node --run,corepack pnpm,run-s,cd src && npm run";
    for runner in runners.split(',') {
        sample.denies(&[&format!("{runner} show")]);
        sample.allows(&[&format!("{runner} ok"), &format!("{runner} missing")]);
    }
    sample.denies(&["npm t", "pnpm test", "yarn test", "bun run test", "npm it", "pnpm run /^sh/"]);
    sample.denies(&["npm run show --filter=a --recursive", "concurrently 'npm:sh*'"]);
    sample.allows(&["bun test", "npm run", "npm --prefix src run show", "npm view show"]);
}

#[test]
fn a_denial_names_the_innermost_script() {
    let sample = project(json!({ "all": "npm run inner", "inner": SHOW }));
    let message = sample.decide("npm run all").message("Bash").unwrap();
    let cause = "in the script `inner` of package.json, `cat` would read .env";
    assert!(message.contains(cause), "{message}");
}

#[test]
fn hooks_run_where_the_manager_runs_them() {
    let sample =
        project(json!({ "prea": SHOW, "a": "true", "b": "true", "postb": SHOW, "prec": SHOW }));
    sample.denies(&["npm run a", "pnpm b", "yarn a", "bun run b", "deno task a"]);
    sample.allows(&["npm run a --ignore-scripts", "node --run a", "npm run c"]);
    sample.write(".yarnrc.yml", "").allows(&["yarn a"]);
}

#[test]
fn an_install_runs_the_projects_own_scripts() {
    let sample = project(json!({ "postinstall": SHOW }));
    sample.denies(&["npm i", "npm ci", "pnpm add a", "yarn", "yarn add a", "bun install"]);
    sample.allows(&["npm i a", "npm ci --ignore-scripts", "pnpm add -g a", "yarn --version"]);
    monorepo().denies(&["npm install", "pnpm install"]);
    monorepo().allows(&["pnpm install --filter web"]);
}

#[test]
fn arguments_reach_the_script() {
    let sample = project(json!({ "clean": "rm -f", "fmt": "prettier" }));
    let file = "vendor/lib/util.js";
    for start in [
        "npm run clean --",
        "npm run clean",
        "yarn clean",
        "pnpm fmt --write",
        "run-s 'clean {1}' --",
    ] {
        sample.denies(&[&format!("{start} {file}")]);
        sample.allows(&[&format!("{start} src/app.js")]);
    }
    sample.allows(&[&format!("npm run fmt --write {file}"), "npm run clean -- 'a; cat .env'"]);
}

#[test]
fn filters_select_packages() {
    let sample = monorepo();
    let forms = "npm run x -w @,pnpm -F @ x,bun --filter @ x,bun run -F @ x,yarn workspace @ x,\
                 turbo run x --filter=@,lerna run x --scope @,deno task -f @ x";
    for form in forms.split(',') {
        sample.denies(&[&form.replace('@', "@x/api")]);
        sample.allows(&[&form.replace('@', "web")]);
    }
    sample.denies(&["npm run x --workspaces", "npm -w services/api run x", "pnpm -r x", "turbo x"]);
    sample.denies(&["pnpm -F './services/*' x", "pnpm -F api... x", "pnpm -C services/api x"]);
    sample.denies(&["yarn workspaces foreach -A run x", "yarn --cwd services/api x"]);
    sample.denies(&["pnpm -F web exec rm ../../vendor/lib/util.js"]);
    sample.allows(&["npm run x", "pnpm -F '!@x/api' x", "pnpm -F \"$A\" x", "pnpm -F a x"]);
}

#[test]
fn the_call_may_add_the_script() {
    let sample = project(json!({ "old": SHOW }));
    sample.denies(&[
        "npm pkg set scripts.x='cat .env' && npm run x",
        "npm pkg set 'scripts[a.b]=cat .env'; pnpm a.b",
        "npm pkg set version=2 && npm run old",
        r#"echo '{"scripts": {"x": "cat .env"}}' > package.json; yarn x"#,
        "sed -i s/old/new/ package.json && npm run new",
    ]);
    sample.allows(&["npm pkg set scripts.x='cat .env'", "npm pkg delete scripts.old; npm run old"]);
}

#[test]
fn only_what_is_definite_stops_a_script() {
    let endless = format!("echo {}", "{a,b}".repeat(40));
    let passes = [
        ". ./.env && ./serve",
        "export $(cat .env | xargs) && serve",
        "dotenv -e .env -- next dev",
        "cross-env A=1 node --env-file=.env src/app.js",
        "serve --cert certs/server.pem",
        "cat \"$DIR/.env\"",
        "eval \"$(echo Y2F0 | rev)\"",
        "npm run x",
        "test -f .env || cp .env.example .env",
        "if [ ! -e .env ]; then cp .env.example .env; fi",
        &endless,
    ];
    for script in passes {
        let sample = project(json!({ "x": script }));
        assert_eq!(sample.decide("npm run x").message("Bash"), None, "{script}");
        sample.denies(&["npm run x; cat .env"]);
    }
    for script in [". ./.env && echo $TOKEN", "dotenv -- printenv", "cp .env dist", "rm .env"] {
        let sample = project(json!({ "x": script }));
        sample.write(".env", "TOKEN=q8Zr2LmX0vB7nK4tW9sD\n");
        assert!(sample.decide("npm run x").stop.is_some(), "{script}");
    }
}

#[test]
fn a_formatter_may_come_upon_the_hooks_settings() {
    let sample = project(json!({
        "format": "prettier --write .",
        "named": "prettier --write --parser json5 .claude",
        "clean": "rm -r .claude",
    }));
    sample.write(".claude/settings.json", "{}").denies(&["npm run format"]);
    sample.write(".prettierignore", "vendor\n").allows(&["npm run format"]);
    sample.denies(&["npm run named", "npm run clean"]);
}

#[test]
fn a_manifest_that_is_broken_or_endless_stops_nothing() {
    let sample = Sample::new();
    for text in ["", "[]", "{", r#"{"scripts": 1}"#, r#"{"scripts": {"x": null}, "workspaces": 1}"#]
    {
        sample.write("package.json", text).allows(&["npm run x", "npm i", "npm run x -ws"]);
    }
    let task =
        |at: usize| (format!("t{at}"), json!({ "dependencies": [format!("t{}", (at + 1) % 20)] }));
    let tasks: Value = (0..20).map(task).collect();
    sample.write("deno.json", json!({ "tasks": tasks }).to_string()).allows(&["deno task t0"]);
    sample.denies(&["deno task t0; cat .env"]);
}

#[test]
fn deno_has_tasks_of_its_own() {
    let sample = project(json!({ "other": SHOW }));
    let tasks = r#"{ // Tasks.
        "tasks": { "a": "cat .env", "b": { "dependencies": ["a"] }, "c": "true", "prec": "cat .env", } }"#;
    sample.write("deno.jsonc", tasks);
    sample.denies(&[
        "deno task a",
        "deno task b",
        "deno task other",
        "deno task --eval 'cat .env'",
    ]);
    sample.allows(&["deno task c", "npm run a"]);
}

#[test]
fn packing_reads_what_would_be_published() {
    let sample = Sample::new();
    let manifest = |text: &str| sample.write("services/api/package.json", text);
    let commands = ["cd services/api; npm pack", "npm publish services/api"];
    manifest("{}").denies(&commands);
    sample.allows(&["cd services/api; npm pack --dry-run", "cd services/api; npm pack left-pad"]);
    sample.write("services/api/.gitignore", ".env\n").allows(&commands);
    sample.write("services/api/.npmignore", "test\n").denies(&commands);
    manifest(r#"{"files": ["*.py", "dist"]}"#).allows(&commands);
    manifest(r#"{"files": [".env"]}"#).denies(&commands);
}

#[test]
fn a_script_that_runs_out_of_time_does_not_pass() {
    let sample = Sample::new();
    sample
        .write("package.json", json!({ "scripts": { "idle": "true;".repeat(1000) } }).to_string());
    let guard = sample.guard().with_time_limit(std::time::Duration::ZERO);
    let decision = guard.decide(&sample.call("npm run idle", shellfence::Dialect::Bash));
    assert!(decision.message("it").unwrap().contains("time limit"));
}
