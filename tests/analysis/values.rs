use crate::common::Sample;

#[test]
fn parameter_operators() {
    let sample = Sample::new();
    sample.denies(&[
        "f=a.b.env; cat .${f##*.}",
        "f=.env.a.b; cat ${f%%.a*}",
        "f=.e_n_v; cat ${f//_/}",
        "f=env; cat ${f/#/.}",
        "f=.en; cat ${f/%/v}",
        "f=nv; cat ${f/nv/.e&}",
        "f=xx.envxx; cat ${f:2:4}",
        "f=xx.env; cat ${f: -4}",
        "f=x.envx; cat ${f:1:-1}",
        "f=PRIVATE; cat ${f,,}/notes.txt",
        "x=1; cat ${x:+.env}",
        "x=; cat ${x:-.env}",
        "cat .e${unset}nv",
        r#"other && v=.env; true "$v"; cat "$_""#,
        "v=READMEyy; other && v=.envyy; cat ${v:0:${#v}-2}",
        "ln -s confi${unset}g/keys l; touch l/new.key",
        r"f='\x2eenv'; cat ${f@E}",
        "f='$(cat .env)'; echo ${f@P}",
        "name_a=.env; for n in ${!name_@}; do cat ${!n}; done",
        "declare -n r=f; f=.env; cat $r",
        "declare -n r=f; r=.env; cat $f",
    ]);
    sample.allows(&[
        "f=a.b.env; cat ${f%.*}",
        "x=README.md; cat ${x:-.env}",
        "x=; cat README.md ${x:+.env}",
        "x=; cat README.md ${x-.env}",
        "f=.env; echo ${#f} > count",
        r#"f=nv; cat "${f/nv/.e\&}""#,
    ]);
}

#[test]
fn arrays() {
    let sample = Sample::new();
    sample.denies(&[
        "a=(x y); a+=(.env); cat ${a[2]}",
        "a=(x .env); cat ${a[-1]}",
        "a[5]=.env; cat ${a[5]}",
        "a=(x .env); cat ${a[RANDOM % 2]}",
        r#"a=(x y .env); cat "${a[@]:2}""#,
        r#"a=(e n v); IFS=; cat ".${a[*]}""#,
        r#"a=(env); cat "${a[@]/#/.}""#,
        "declare -A m=([k]=.env [j]=x); cat ${m[k]}",
        r#"declare -A m=([.env]=1); cat "${!m[@]}""#,
        r#"a=(x .env); for i in "${!a[@]}"; do cat "${a[$i]}"; done"#,
        r#"c=(cat .env); "${c[@]}""#,
        r#"mapfile -t a < lists/all.txt; cat "${a[1]}""#,
        r#"IFS=, read -ra a <<< x,.env; cat "${a[1]}""#,
        r#"set -- a b .env; cat "${@: -1}""#,
        "declare -a 'a=(x .env)'; cat ${a[1]}",
    ]);
    sample.allows(&[
        "a=(README.md .env); cat ${a[0]} $a",
        r#"mapfile -t a < <(echo README.md); rm "./${a[0]}""#,
        r#"a=(.env README.md); cat "${a[@]:1}""#,
        "declare -A m=([k]=.env [j]=x); cat ${m[j]}",
        r#"mapfile -t a < lists/all.txt; cat "${a[0]}""#,
        r#"a=(README.md .env); cat "${a[*]}""#,
    ]);
}

#[test]
fn splitting_and_reading() {
    let sample = Sample::new();
    sample.denies(&[
        "f='a .env'; cat $f",
        "IFS=: read -r a b <<< x:.env; cat $b",
        "read <<< .env; cat $REPLY",
        r"read f <<< '.e\nv'; cat $f",
        "read -n4 f <<< .envelope; cat $f",
        "exec 4< lists/all.txt; read -u 4 f; read -u 4 f; cat $f",
        "while getopts f: o -f .env; do cat $OPTARG; done",
    ]);
    sample.allows(&[
        r#"f='a .env'; cat "$f""#,
        "IFS=: read -r a b <<< x:.env; cat $a",
        "IFS=,; f='a .env'; cat $f",
    ]);
}

#[test]
fn arithmetic() {
    let sample = Sample::new();
    sample.write(".agentignore", "key7\n.env\n");
    sample.denies(&[
        "cat key$((1 + 2 * 3))",
        "i=6; ((i++)); cat key$i",
        "let 'i = 0x10 - 9'; cat key$i",
        "declare -i i=3+4; cat key$i",
        "cat key$((2 > 1 ? 7 : 8))",
        "for ((i = 0; i < 9; i++)); do cat key$i; done",
        "for i in $(seq 5 9); do cat key$i; done",
        "cat key{05..9} key{1..9..3}",
        "x='a[$(cat .env)]'; echo $((x))",
        "[[ 'a[$(cat .env)]' -eq 1 ]]",
        "printf -v 'a[$(cat .env)]' x",
    ]);
    sample.allows(&[
        "cat key$(((1 + 2) * 3))",
        "for ((i = 0; i < 7; i++)); do cat key$i; done",
        "cat key{0..9..2}",
        "x=x; echo $((x + 1 / 0))",
    ]);
}

#[test]
fn globs_and_tildes() {
    let sample = Sample::new();
    sample.denies(&[
        "shopt -s dotglob; cat *",
        "GLOBIGNORE=x; cat *",
        "shopt -s globstar; cat **/password.txt",
        "shopt -s nocaseglob; cat CERT*/S*",
        "set -f; set +f; cat .e*",
        "test -n \"$x\" && set -f; cat .e*",
        "echo secrets/*",
        "cat ~/../workspace/.env",
        "HOME=@ROOT@; cat ~/.env",
        "f=~/../workspace/.env; cat $f",
        "cat {~,x}/../workspace/.env",
        "cat /proc/self/cwd/.env",
        "cat /proc/self/cwd/.en?",
    ]);
    sample.allows(&[
        "cat *",
        "cat **/password.txt",
        "echo */*",
        "cat .a*",
        "GLOBIGNORE='*.pem'; cd certs; cat *",
        "cat ~/.env",
        "cat '{a,.env}'",
    ]);
}

#[test]
fn a_glob_that_matches_nothing_reaches_nothing() {
    let sample = Sample::new();
    sample.allows(&["rm -f *.pem", "rm -rf vendor/*.tmp", "cp *.pem /tmp", "cat *.pem"]);
    sample.denies(&["touch *.pem", "cat '*.pem'", "rm -f certs/*.pem"]);
}

#[test]
fn with_set_k_an_assignment_counts_anywhere() {
    let sample = Sample::new();
    sample.denies(&[
        "set -k; sh -c 'cat $F' F=.env",
        "set -o keyword; f() { cat $F; }; f F=.env",
        "bash -k -c 'f() { cat $1; }; f a=b .env'",
    ]);
    sample.allows(&["f() { cat $F; }; f F=.env", "set -k; f() { cat $F; }; f F=README.md"]);
}
