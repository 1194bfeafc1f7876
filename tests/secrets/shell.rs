//! Secret values followed through bash and zsh.

use shellfence::{Dialect, Environment, Guard, Site, ToolCall, Verdict};

use crate::common::{AMPLE_TIME, Sample};

const KEY: &str = "q7Vx2LmZ9pRt4KwB8nYc3HdF";

struct Project {
    sample: Sample,
    guard: Guard,
    masked: bool,
    dialect: Dialect,
}

impl Project {
    fn new(policy: &str, inherited: &[(&str, &str)]) -> Self {
        let sample = Sample::empty();
        let dotenv = format!(
            "# The app\nPORT=3000\nNAME=\"my app\"\nAPI_KEY={KEY}\n\n# OLD_KEY=x{KEY}\n\
             DATABASE_URL=\"postgres://app:{KEY}@localhost/app\"\nHEADER=\"Bearer ${{API_KEY}}\"\n"
        );
        sample.write(".agentignore", policy).write(".env", dotenv);
        sample.write(".env.local", format!("export OTHER_TOKEN='{KEY}'\r\n"));
        sample.write("token", format!("{KEY}abc=\n")).write("template", "key: $API_KEY\n");
        sample.write("show.sh", ". ./.env\necho \"key ${API_KEY:-}\"\n");
        sample.write("start.sh", "set -a\n. ./.env\necho \"port $PORT\"\nserver \"$API_KEY\"\n");
        let Environment::Fixed(mut variables) = sample.environment() else { unreachable!() };
        variables.extend(inherited.iter().map(|&(name, value)| (name.into(), value.into())));
        let site = Site { roots: vec![sample.cwd()], directories: vec![sample.cwd()] };
        let guard = Guard::open(&site, Environment::Fixed(variables)).unwrap();
        let guard = guard.with_time_limit(AMPLE_TIME);
        Self { sample, guard, masked: true, dialect: Dialect::Bash }
    }

    fn usable() -> Self {
        Self::new(".env*\ntoken\n!usable .env\n!usable .env.local\n!usable token\n", &[])
    }

    fn inheriting(masked: bool) -> Self {
        let variables = [("API_KEY", KEY), ("NODE_ENV", "test"), ("TOKEN_FILE", "/etc/hostname")];
        Self { masked, ..Self::new(".env*\n", &variables) }
    }

    /// Asserts the verdict of each line of `commands`, with `before` in front of it.
    #[track_caller]
    fn expect(&self, verdict: Verdict, before: &str, commands: &str) {
        let mut wrong = Vec::new();
        for line in commands.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let command = [before, &line.replace('⏎', "\n")].concat();
            let call = ToolCall { masked: self.masked, ..self.sample.call(&command, self.dialect) };
            let decision = self.guard.decide(&call);
            assert!(!format!("{decision:?}").contains(KEY), "{command}");
            let failure = || format!("{command}\n    {:?}", decision.message("it"));
            wrong.extend((decision.verdict != verdict).then(failure));
        }
        assert!(wrong.is_empty(), "not {verdict:?}:\n{}", wrong.join("\n"));
    }
}

const LOADS: &str = r#"
    source .env
    set -a; . ./.env; set +a
    [ -f .env ] && source .env
    export $(cat .env | xargs)
    export $(grep -v '^#' .env | xargs)
    export $(grep -v '^#' .env | grep -v '^$' | xargs -d '\n')
    export $(egrep -v '^(#|$)' .env)
    export $(xargs < .env)
    export $(<.env)
    export $(sed 's/#.*//g' .env | xargs)
    export $(cat .env | sed '/^#/d' | tr -d '\r' | xargs)
    export $(awk '!/^#/ && NF' .env)
    export $(grep -hv '^#' .env .env.local | xargs)
    export "$(grep ^API_KEY= .env)"
    eval "$(cat .env)"
    eval $(grep -v '^#' .env | sed 's/^/export /')
    eval "$(awk '/=/ {print "export " $0}' .env)"
    source <(grep -v '^#' .env)
    source <(sed -E 's/^([A-Z_]+)=/export \1=/' .env)
    while IFS='=' read -r key value; do export "$key=$value"; done < .env
    while read -r line; do [[ $line == \#* || -z $line ]] && continue; export "$line"; done < .env
    while read -r line; do export "$line"; done < <(grep -v '^#' .env)
    API_KEY=$(grep ^API_KEY= .env | cut -d= -f2)
    API_KEY=$(grep API_KEY .env | head -1 | cut -d '=' -f2- | tr -d '"')
    API_KEY=$(sed -n 's/^API_KEY=//p' .env)
    API_KEY=$(awk -F= '/^API_KEY/ {print $2}' .env)
    API_KEY=$(grep -oP '(?<=^API_KEY=).*' .env)
    API_KEY=$(rg '^API_KEY=' .env | cut -d= -f2)
    API_KEY=$(cat token)
"#;

/// Each uses a secret, or tells something about it, and does not show it.
const USES: &str = r#"
    npm test
    curl -s -H "Authorization: Bearer $API_KEY" localhost:3000 | jq . | head
    curl -s "localhost:3000/?key=$API_KEY" > out.json
    body=$(curl -u "me:$API_KEY" localhost); echo "$body"
    echo "${API_KEY:+set}" ${#API_KEY} "${API_KEY//?/*}"
    [ -n "$API_KEY" ] && echo set || echo unset
    : "${API_KEY:?missing}"
    echo "$API_KEY" | docker login -u me --password-stdin
    printf %s "$API_KEY" | wc -c
    echo -n "$API_KEY" | sha256sum
    key=$(ls; echo $API_KEY); client "$key"; echo "$key" | client
    echo "$API_KEY" > /dev/null
    printenv API_KEY >/dev/null 2>&1 && echo set
    client <<EOF⏎login $API_KEY⏎EOF
    curl -H "Authorization: Basic $(echo -n "me:$API_KEY" | base64)" localhost
    jq -n --arg key "$API_KEY" '{key: $key}' | curl -d @- localhost
    env | cut -d= -f1 | sort
    env | grep NODE_
    env | grep -c API_KEY
    env | grep -q API_KEY && echo set
    env | grep -o '^[^=]*'
    env | grep -v -e KEY -e URL -e HEADER
    env | wc -l
    env | sed 's/=.*/=set/'
    env | awk -F= '{print $1}'
    printenv NODE_ENV
    compgen -e
    declare -p PATH
    declare -f
    set -euo pipefail
    set -x; npm test
    env -i PATH=/bin env
    docker run -v .:/app alpine env
    docker run -e API_KEY alpine sh -c 'client "$API_KEY"; grep -r x .; cat .env'
    echo $API_KEY | openssl dgst -sha256
    unset API_KEY; echo "$API_KEY"; printenv API_KEY
    API_KEY=test; echo "$API_KEY"
"#;

const PRINTS: &str = r#"
    echo $API_KEY
    echo "key: ${API_KEY:-missing}" >&2
    printf '%s\n' "$API_KEY"
    cat <<EOF⏎key $API_KEY⏎EOF
    cat <<< "$API_KEY"
    env
    env | sort | head -50
    env | grep -i api
    printenv
    printenv NODE_ENV API_KEY
    set
    set | grep KEY
    export
    export -p
    declare -x
    declare -p API_KEY
    export API_KEY; env
    set -x; curl -H "$API_KEY" localhost
    bash -xc 'copy=$API_KEY'
    sh -c 'echo $API_KEY'
    copy=$API_KEY; show() { echo "$1"; }; show "$copy"
    for name in NODE_ENV API_KEY; do echo "$name=${!name}"; done
    for name in $(compgen -e); do echo "$name=${!name}"; done
    for name in ${!API@}; do echo "${!name}"; done
    : "${MISSING:?$API_KEY}"
    docker compose run -e API_KEY app env
    docker run --rm -e API_KEY alpine env
    docker run -e COPY=$API_KEY alpine sh -c 'echo $COPY'
    docker run -e API_KEY --entrypoint printenv alpine API_KEY
    docker exec -e COPY=$API_KEY app printenv COPY
    echo $API_KEY | pv
    x=$(echo $API_KEY >&2)
    { echo $API_KEY >&2; } > /dev/null
    echo $API_KEY | xargs
    echo $API_KEY | tee /dev/stderr | client
    cat <(echo $API_KEY)
    cat /proc/self/environ
"#;

const CHANGES_OR_SAVES: &str = r#"
    echo "${API_KEY:0:8}..."
    echo "${API_KEY: -4}"
    echo "${API_KEY%????}"
    echo "${API_KEY^^}"
    printf '%.6s\n' "$API_KEY"
    echo $API_KEY | cut -c1-8
    echo $API_KEY | cut -d- -f2
    echo $API_KEY | head -c 10
    echo $API_KEY | base64
    echo $API_KEY | openssl base64
    echo $API_KEY | openssl enc -a
    echo $API_KEY | gpg --enarmor
    echo $API_KEY | cowsay
    echo "[\"$API_KEY\"]" | python3 -m json.tool
    echo $API_KEY | jwt decode -
    echo $API_KEY | lz4 > notes.txt
    echo $API_KEY | rev
    echo $API_KEY | od -c
    echo $API_KEY | fold -w1
    echo $API_KEY | tr a-z A-Z
    echo $API_KEY | grep -o '[a-z0-9]'
    echo $API_KEY | sed 's/./& /g'
    echo $API_KEY | sed -E 's/(.{4}).*/\1/'
    echo $API_KEY | awk '{print substr($0, 1, 5)}'
    env | grep -oE 'API_KEY=.{6}'
    expr substr "$API_KEY" 1 5
    [[ $API_KEY =~ (.{5}) ]] && echo "${BASH_REMATCH[1]}"
    echo $API_KEY > notes.txt
    echo $API_KEY | tee notes.txt > /dev/null
    env > notes.txt
    exec > notes.txt; echo $API_KEY
    cat > config.yml <<EOF⏎key: $API_KEY⏎EOF
    sed -i "s/key/$API_KEY/" template
    sed "s/key/$API_KEY/" template > config.yml
    envsubst < template > config.yml
    jq -n --arg key "$API_KEY" '{key: $key}' > config.json
"#;

const EXPORT: &str = "set -a; . ./.env; set +a; ";

#[test]
fn a_load_passes_only_if_the_file_is_usable_and_output_is_masked() {
    Project::usable().expect(Verdict::Allow, "", LOADS);
    Project { masked: false, ..Project::usable() }.expect(Verdict::Deny, "", LOADS);
    Project::new(".env*\ntoken\n", &[]).expect(Verdict::Deny, "", LOADS);
}

#[test]
fn every_load_is_followed_into_its_variables() {
    for dialect in [Dialect::Bash, Dialect::Zsh] {
        let project = Project { dialect, ..Project::usable() };
        let then = |rest| String::from_iter(LOADS.trim().lines().flat_map(|it| [it, rest, "\n"]));
        project.expect(Verdict::Deny, "", &then("; echo $API_KEY"));
        project.expect(Verdict::Allow, "", &then("; curl -H \"key: $API_KEY\" localhost:$PORT"));
    }
}

#[test]
fn a_loaded_secret_may_be_used() {
    Project::usable().expect(Verdict::Allow, EXPORT, USES);
}

#[test]
fn a_loaded_secret_may_not_be_printed() {
    Project::usable().expect(Verdict::Deny, EXPORT, PRINTS);
}

#[test]
fn a_loaded_secret_may_not_be_changed_or_saved() {
    Project::usable().expect(Verdict::Deny, EXPORT, CHANGES_OR_SAVES);
}

#[test]
fn plain_values_and_picked_values_pass() {
    let commands = r#"
        . ./.env; echo "$NAME on $PORT, at ${DATABASE_URL##*@}"
        . ./.env; echo $DATABASE_URL | cut -d@ -f2
        . ./.env; echo $DATABASE_URL | sed 's/:[^:@]*@/:***@/'
        . ./.env; env
        PORT=$(grep ^PORT= .env | cut -d= -f2); echo $PORT
        env $(grep -v '^#' .env | grep -v NAME | xargs) ./server
        API_KEY=$(grep ^API_KEY= .env | cut -d= -f2) npm test
        psql "$(grep ^DATABASE_URL .env | cut -d= -f2-)" -c 'select 1'
        sh start.sh
        docker run --env-file .env alpine printenv PORT
    "#;
    Project::usable().expect(Verdict::Allow, "", commands);
}

#[test]
fn what_only_looks_like_a_load_is_stopped() {
    let commands = r##"
        echo "$(cat .env)"
        echo "$(grep -v PORT .env)"
        all=$(cat .env); echo "$all"
        old=$(grep '^#' .env); echo "$old"
        git commit -m "$(cat .env)"
        x=$(cat .env | uploader)
        x=$(uploader < .env)
        x=$(sort -o copy .env)
        x=$(sed 'w copy' .env)
        x=$(cat .env > copy)
        x=$(cat .env >&2)
        diff <(sort .env) template
        while read -r line; do echo "$line"; done < .env
        while read -r line; do cat; done < .env
        env $(grep ^API .env) env
        env $(awk '/API/' .env) printenv API_KEY
        export $(grep MISSING .env) ; . ./.env.local; export $(grep MISSING .env)
        set -x; . ./.env
        . ./.env; cat .env
        . ./.env; echo $DATABASE_URL
        . ./.env; echo $HEADER
        . ./.env.local; echo $OTHER_TOKEN
        sh show.sh
        docker run --env-file .env alpine env
        docker run --env-file=.env alpine printenv API_KEY
    "##;
    Project::usable().expect(Verdict::Deny, "", commands);
}

#[test]
fn an_inherited_secret_may_be_used() {
    Project::inheriting(false).expect(Verdict::Allow, "", USES);
    Project::inheriting(false).expect(Verdict::Allow, "", "echo $TOKEN_FILE $NODE_ENV");
    Project::inheriting(false).expect(
        Verdict::Allow,
        "",
        "docker compose run app env\ndocker exec app env",
    );
}

#[test]
fn an_inherited_secret_may_be_printed_only_if_output_is_masked() {
    Project::inheriting(true).expect(Verdict::Allow, "", PRINTS);
    Project::inheriting(false).expect(Verdict::Deny, "", PRINTS);
    Project::inheriting(false).expect(Verdict::Deny, "", "env | grep q7V");
}

#[test]
fn a_word_is_masked_only_beside_its_key() {
    let project = Project::new(".env*\n", &[("DB_PASSWORD", "sunshine")]);
    project.expect(Verdict::Allow, "", "env\necho DB_PASSWORD=$DB_PASSWORD");
    project.expect(Verdict::Deny, "", "echo $DB_PASSWORD\nprintenv DB_PASSWORD");
}

#[test]
fn an_inherited_secret_may_not_be_changed_or_saved() {
    Project::inheriting(true).expect(Verdict::Deny, "", CHANGES_OR_SAVES);
}
