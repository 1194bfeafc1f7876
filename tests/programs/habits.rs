//! Files that a program shows or changes without their being named.

use crate::common::Sample;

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
