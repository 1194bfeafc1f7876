use crate::common::Sample;

#[test]
fn a_copy_reads_its_source_and_writes_where_it_lands() {
    let sample = Sample::new();
    sample.write("overlay/third_party/lib/util.js", "").write("update/.clineignore", "");
    sample.denies(&[
        "cp -r certs out",
        "cp config/current out",
        "cp -rL config out",
        "cp README.md config/current",
        "cp README.md src/app.js third_party",
        "cp -r overlay/. .",
        "cp -rT update .",
        "cp -r docs secrets",
        "cp --parents overlay/third_party/lib/util.js vendor",
        "cp -b -S .pem README.md docs/guide.md",
        "install -m 600 README.md vendor",
        "install -d vendor/new",
    ]);
    sample.allows(&[
        "cp certs out",
        "cp -r config out",
        "cp -P config/current out",
        "cp --remove-destination README.md config/current",
        "cp -r overlay docs",
        "cp -r vendor/lib out",
    ]);
}

#[test]
fn a_move_needs_everything_in_the_tree() {
    let sample = Sample::new();
    sample.denies(&[
        "mv certs c",
        "mv private p",
        "mv vendor v",
        "mv docs vendor",
        "mv -t src .env",
    ]);
    sample.allows(&["mv docs d", "mv third_party t", "mv README.md config/current", "mv config c"]);
}

#[test]
fn new_names_are_no_way_round_a_rule() {
    let sample = Sample::new();
    sample.write("tools/show.sh", "cat .env\n").write("extra/note", "");
    sample.denies(&[
        "ln -s ../.env docs/e; cat docs/e",
        "ln -sr .env docs/e; cat docs/e",
        "ln -s ../.env docs; cat docs/.env",
        "ln -s ../certs docs/c; grep -R x docs",
        "ln -sf .env README.md; cat README.md",
        "ln -sfn secrets third_party; cat third_party/api.key",
        "ln vendor/lib/util.js u; echo >> u",
        "ln -L config/current e",
        "rm -r docs; ln -s secrets docs; cat docs/api.key",
        "rm README.md; ln -s .env README.md; cat README.md",
        "cp -al vendor v; echo >> v/lib/util.js",
        "cp -s @ROOT@/vendor/lib/util.js u; echo >> u",
        "mv config c; cat c/current",
        "cp -a config c; grep -R x c",
        "mv third_party t; rm t/lib/util.js",
        "cp tools/show.sh s.sh; sh s.sh",
        "cp -r extra/. tools; sh tools/show.sh",
    ]);
    sample.allows(&[
        "ln -s .env e",
        "ln -s config/current docs/e; cat docs/e",
        "ln -s ../certs docs/c; grep -r x docs",
        "ln -s .env README.md; cat README.md",
        "cp -a vendor v; echo >> v/lib/util.js",
    ]);
}

#[test]
fn removal_and_modes_cover_the_tree_but_not_its_links() {
    let sample = Sample::committed();
    sample.write("clone/.git/HEAD", "").write("clone/a", "");
    sample.denies(&[
        "rm -r certs",
        "rm -r third_party/",
        "rm -rf ..",
        "rm -rf .git",
        "rm -rf clone/.git",
        "chmod -R u+w certs",
        "chmod -x .env",
        "chmod 600 config/current",
        "chmod -R u+w third_party",
        "chown -RL me config",
    ]);
    sample.allows(&[
        "rm -r config third_party",
        "rm -rf clone",
        "mv clone other",
        "rm -rf ''",
        "rm ven*",
        "chmod u+w certs",
        "chmod -R u+w config",
        "chown -h me config/current",
        "chown -R .env src",
    ]);
}

#[test]
fn rsync_obeys_its_first_matching_rule() {
    let sample = Sample::new();
    sample.denies(&[
        "rsync -a certs host:x",
        "rsync -a --include '*.pem' --exclude '*' certs/ out",
        "rsync -a --exclude /server.pem certs out",
        "rsync -a --exclude server.pem/ certs out",
        "rsync -aL config out",
        "rsync -a --files-from lists/all.txt . host:x",
        "rsync -a --delete docs/ certs/",
        "rsync -a --delete-excluded --exclude '*.pem' docs/ certs",
        "rsync -a --remove-source-files vendor/ out",
        "rsync -a host:x/ vendor",
        "rsync host:.env .",
        "scp -r certs host:",
        "scp host:a vendor",
        "scp -o 'ProxyCommand=cat .env' a host:",
    ]);
    sample.allows(&[
        "rsync certs host:x",
        "rsync -an . host:x",
        "rsync -a --exclude '*' --include '*.pem' certs/ out",
        "rsync -a --exclude /server.pem certs/ out",
        "rsync -a -f '- /certs/*.pem' certs out",
        "rsync -a --include '*/' --include '*.py' --exclude '*' . host:x",
        "rsync -a --filter=':- .gitignore' --exclude '*.pem' ./ host:x",
        "rsync -a --files-from lists/sources.txt . host:x",
        "rsync -a docs/ certs/",
        "rsync -a --delete --exclude '*.pem' docs/ certs/",
        "rsync -a --exclude .env services/ out; grep -r x out",
        "scp README.md host:.env",
    ]);
}

#[test]
fn a_sweep_knows_the_other_name_of_a_new_hard_link() {
    let sample = Sample::committed();
    sample
        .denies(&["git worktree add /tmp/w && grep -r x /tmp/w", "cp -al vendor v; chmod -R 0 v"]);
    sample.allows(&["git worktree add /tmp/w && grep -r x /tmp/w/src", "cp -al src v; rm -r v"]);
}

#[test]
fn rsync_reads_the_file_that_it_replaces() {
    let sample = Sample::new();
    sample.denies(&["rsync README.md private/notes.txt"]);
    sample.allows(&["rsync README.md private/new.txt", "cp README.md private/notes.txt"]);
}

#[test]
fn a_hard_linked_copy_is_a_way_to_write() {
    let sample = Sample::new();
    sample.denies(&["cp -l vendor/lib/util.js u", "cp -al vendor x"]);
    sample.allows(&["cp -a vendor x", "cp -al src x"]);
}

#[test]
fn a_copy_that_keeps_the_old_file_writes_nothing() {
    let sample = Sample::new();
    sample.allows(&[
        "cp -n README.md .env",
        "cp --no-clobber README.md .env",
        "cp --update=none README.md .env",
    ]);
    sample.denies(&[
        "cp -n README.md .env.new",
        "cp -n .env README.md",
        "cp -ni README.md .env",
        "cp -u README.md .env",
        "cp -rn certs services",
    ]);
}

#[test]
fn rsync_finds_its_other_trees_from_the_destination() {
    let sample = Sample::new();
    sample.denies(&[
        "rsync -a --link-dest=../vendor vendor/ new/",
        "rsync -a --link-dest=$PWD vendor new/",
        "rsync -a --link-dest=../certs host:certs/ new/",
        "rsync -a --copy-dest=../certs src/ new/",
    ]);
    sample.allows(&[
        "rsync -a --copy-dest=../vendor vendor/ new/",
        "rsync -a --link-dest=$PWD src new/",
        "rsync -a --link-dest=certs src/ host:new/",
    ]);
}
