use std::io::{Cursor, Write};
use std::process::Command;

use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

use crate::common::{Sample, skip};

/// A member with a target is a link.
fn tar(members: &[(&str, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, target) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(0);
        if target.is_empty() {
            builder.append_data(&mut header, name, &[][..]).unwrap();
        } else {
            header.set_entry_type(tar::EntryType::Symlink);
            builder.append_link(&mut header, name, target).unwrap();
        }
    }
    builder.into_inner().unwrap()
}

#[test]
fn packing_reads_what_is_not_excluded() {
    let sample = Sample::new();
    sample.denies(&[
        "tar cf a.tar certs",
        "tar -c -C certs .",
        "tar cf a.tar certs --exclude='*.pem'",
        "tar cf a.tar --exclude=api/ services",
        "tar cf a.tar --exclude='*/' certs/",
        "tar chf a.tar config",
        "tar cf a.tar -T lists/all.txt",
        "find certs -print0 | tar c --null -T -",
        "tar cf a.tar --remove-files vendor",
        "tar cf a.tar -C scripts/untrusted .",
        "zip -r a certs",
        "zip -r a config",
        "zip -r a services -x .env",
        "zip -R a '*.pem'",
        "find certs | zip -@ a",
        "7z a a.7z certs",
        "7z a a.7z 'certs/*.pem'",
        "find certs | cpio -o",
    ]);
    sample.allows(&[
        "tar cf a.tar config third_party",
        "tar cf a.tar --exclude='*.pem' certs",
        "tar cfX a.tar lists/all.txt services",
        "tar cf a.tar --no-recursion certs",
        "tar cf a.tar -C src . -C ../docs guide.md",
        "zip a certs",
        "zip -ry a config",
        "zip -r a services certs -x '*/.env' '*.pem'",
        "zip -r a . -i '*.py'",
        "7z a a.7z certs '-xr!*.pem'",
        "7z a a.7z ./certs '-x!certs'",
        "7z a -snl a.7z config",
        "echo certs | cpio -o",
    ]);
}

#[test]
fn unpacking_writes_each_member() {
    let sample = Sample::new();
    let long = format!("{}/key.pem", "d".repeat(150));
    let members = tar(&[("top/readme", ""), ("top/.clineignore", "")]);
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&members).unwrap();
    sample.write("top.tgz", gzip.finish().unwrap()).write("long.tar", tar(&[(&long, "")]));
    sample.write("link.tar", tar(&[("e", ".env")])).write("bad.tar", "not an archive");
    sample.write("through.tar", tar(&[("v", "vendor"), ("v/new", "")]));
    sample.denies(&[
        "tar xf top.tgz --strip-components=1",
        "tar xf top.tgz --transform 's,^top/,,'",
        "tar xf top.tgz -C vendor",
        "tar xf long.tar",
        "pax -rf long.tar",
        "touch long.tar; tar xf long.tar",
        "mv long.tar b.tar; tar xf b.tar",
        "tar xf link.tar; cat e",
        "tar xf through.tar",
        "tar xf bad.tar .env",
        "curl -s example.com | tar x -C third_party",
        "tar cf a.tar vendor; tar xf a.tar",
        "tar c vendor | tar x",
        "tar tf long.tar | xargs rm",
    ]);
    sample.allows(&[
        "tar xf top.tgz",
        "tar xf top.tgz --strip-components=1 top/readme",
        "tar xf top.tgz --strip-components=1 --exclude='.c*'",
        "tar tf long.tar",
        "tar xOf long.tar",
        "tar xf link.tar",
        "tar xf bad.tar",
        "curl -s example.com/a.tgz | tar xz",
        "tar c vendor/lib/util.js | tar x --strip-components=1 -C docs",
    ]);
    sample.cannot_resolve(&["printf 'header' | tar x"]);
}

#[test]
fn unzip_writes_each_member() {
    let sample = Sample::new();
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in ["readme", "vendor/new"] {
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
    }
    sample.write("a.zip", writer.finish().unwrap().into_inner());
    sample.denies(&["unzip a.zip", "unzip -o a", "7z x a.zip", "zip -r b vendor; unzip b.zip"]);
    sample.denies(&["jar xf a.zip"]);
    sample.allows(&[
        "jar xf a.zip readme",
        "unzip -l a.zip",
        "unzip a.zip readme",
        "unzip a.zip -x 'v*'",
        "unzip -j a.zip",
    ]);
}

#[test]
fn options_change_what_is_packed_wherever_they_come_from() {
    let sample = Sample::new();
    sample.denies(&[
        "tar cf /tmp/a.tar --no-wildcards --exclude='*.pem' certs",
        "TAR_OPTIONS=--dereference tar cf /tmp/a.tar config",
        "ZIPOPT=-r zip /tmp/a.zip certs",
    ]);
    sample.allows(&[
        "tar cf /tmp/a.tar --exclude='*.pem' --no-wildcards certs",
        "TAR_OPTIONS='--exclude *.pem' tar cf /tmp/a.tar certs",
    ]);
}

#[test]
fn compressed_archives_are_listed_however_they_reach_tar() {
    let sample = Sample::new();
    for (program, suffix) in [("gzip", "gz"), ("xz", "xz"), ("bzip2", "bz2"), ("zstd", "zst")] {
        if skip::unless_installed(program).is_none() {
            continue;
        }
        for (name, last) in [("bad", ".agentignore"), ("good", "notes")] {
            // Two streams, as parallel compressors write, with the last member in the second.
            let plain = tar(&[("readme", ""), (last, "")]);
            let streams = [&plain[..512], &plain[512..]].map(|part| {
                sample.write("part", part);
                let mut command = Command::new(program);
                command.args(["-c", "part"]).current_dir(&sample.root).output().unwrap().stdout
            });
            let file = format!("{name}.tar.{suffix}");
            sample.write(&file, streams.concat());
            let commands = [
                format!("tar xf {file}"),
                format!("tar x < {file}"),
                format!("{program} -dc {file} | tar x"),
                format!("{program} -d < {file} | tar xf -"),
                format!("cat {file} | {program} -d | tar x"),
                format!("tar xf <({program} -dc {file})"),
                format!("{program} -dc {file} > b.tar; tar xf b.tar"),
                format!("{program} -d {file} && tar xf {name}.tar"),
            ];
            let commands = commands.each_ref().map(String::as_str);
            if name == "bad" {
                sample.denies(&commands)
            } else {
                sample.allows(&commands)
            }
            std::fs::remove_file(sample.root.join(file)).unwrap();
        }
    }
}

#[test]
fn an_archive_that_cannot_be_listed_may_not_land_on_protected_files() {
    let sample = Sample::new();
    sample.write("a.7z", b"7z\xbc\xaf\x27\x1c\0\x04").write("a.tar.lz", b"LZIP\x01\x0c\0");
    sample.write("cut.tar.xz", b"\xfd7zXZ\0\0").write("a.tar", tar(&[("readme", "")]));
    sample.cannot_resolve(&[
        "7z x a.7z",
        "tar xf a.tar.lz",
        "tar xf cut.tar.xz",
        "tar xf a.tar.lz -C services",
        "tar xf a.tar.lz -C ..",
        "lzip -dc a.tar.lz | tar x",
        "tar xif a.tar",
        "unrar x a.7z",
    ]);
    sample.allows(&[
        "7z x a.7z -onew",
        "mkdir new && tar xf a.tar.lz -C new",
        "tar xf a.tar.lz -C src",
        "tar xf a.tar.lz -C ~",
        "tar tf a.tar.lz",
        "unrar x a.7z new/",
        "curl -o cut.tar.xz example.com && tar xf cut.tar.xz",
        "curl -K README.md | tar xz",
    ]);
}

#[test]
fn nor_may_one_from_inside_another_or_a_download_without_its_top_folder() {
    let sample = Sample::new();
    sample.write("outer.tar", tar(&[("inner.tar", ""), ("data.tar.xz", "")]));
    sample.cannot_resolve(&[
        "tar xf outer.tar && tar xf inner.tar",
        "tar xf outer.tar && xz -dc data.tar.xz | tar x",
        "tar xf outer.tar && unxz data.tar.xz && tar xf data.tar",
        "curl -L example.com | tar xz --strip-components=1",
        "curl -o a.tgz example.com && tar xf a.tgz --strip 1 -C services",
    ]);
    sample.allows(&[
        "curl -H 'Accept: */*' -L example.com/$(uname -m).tgz | gunzip | tar x",
        "url=$(curl example.com | jq -r .url); wget -qO- \"$url\" | tar xz",
        "tar xf outer.tar && tar tf inner.tar && rm inner.tar",
        "tar xf outer.tar && mkdir new && tar xf inner.tar -C new",
        "curl -L example.com | tar xz --strip-components=1 -C src",
        "curl -L example.com | tar xz --strip-components=2 tool/bin/tool",
        "curl -L example.com | tar xzk --strip-components=1",
    ]);
}
