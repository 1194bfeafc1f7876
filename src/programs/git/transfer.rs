//! Commands that make repositories and work trees, or copy commits between them.

use super::history;
use super::invocation::{Invocation, Use, run_configured};
use super::overrides;
use crate::follow::Arguments;
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::path;
use crate::model::value::{Arg, is_known};
use crate::programs::common;
use crate::workspace::NewEntry;
use crate::workspace::git::Word::Fixed;
use crate::workspace::git::{Files, Pathspecs, Repository};
use crate::workspace::sweep::Sweep;

/// The resolved path that `remote` names, unless it is a URL or a configured name.
fn local_path<'a>(git: &mut Invocation<'_, 'a>, remote: Arg<'a>) -> Option<String> {
    let text = remote.text.strip_prefix("file://").unwrap_or(remote.text);
    // In a repository, git has gone to the top before it looks.
    let base = if git.arguments.program.text == "clone" { git.process.cwd() } else { git.top() };
    let whole = path::join(base, text);
    let found = git.process.workspace().resolve(&whole, true);
    let is_path = text.starts_with(['/', '.']) || found.kind.is_some();
    (is_path && is_known(&found.path)).then(|| found.path.into_owned())
}

/// The repository on this machine that `remote` names.
pub(super) fn local_repository<'a>(
    git: &mut Invocation<'_, 'a>,
    remote: Arg<'a>,
) -> Option<Repository> {
    let path = local_path(git, remote)?;
    let repository = Repository::discover(git.process.workspace(), &path)?;
    (repository.top == path || repository.git_dir.as_ref() == Some(&path)).then_some(repository)
}

/// Reports what is read from `remote`: a bundle, or another repository's history.
fn read_remote<'a>(git: &mut Invocation<'_, 'a>, remote: Arg<'a>, into: Option<Repository>) {
    if let Some(command) = remote.text.strip_prefix("ext::") {
        let word = |word: &str| remote.with(git.keep(&word.replace("% ", " ")));
        let words: Vec<_> = command.split(' ').map(word).collect();
        return git.process.spawn(&words);
    }
    match local_repository(git, remote) {
        Some(source) if Some(&source) != into.as_ref() => {
            history::read_everything(&mut git.of(source))
        }
        None if local_path(git, remote).is_some() => git.process.touch(remote, Operation::Read),
        _ => {}
    }
}

pub fn fetch<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if let Some(&remote) =
        arguments.operands.first().filter(|remote| remote.text.contains(['/', '.', ':']))
    {
        let into = git.repository();
        read_remote(git, remote, into);
    }
    let mut words = arguments.operands.iter().map(|word| word.text);
    let remote = words.next().unwrap_or("origin");
    let branches = words.filter_map(|refspec| refspec.split_once(':')?.1.rsplit('/').next());
    if remote != "." && !git.is_dry_run() {
        git.pending().note_fetch(remote, branches);
    }
}

/// `remote add` and `remote set-url`.
pub fn name_remote<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if let [name, url, ..] = arguments.operands[..] {
        git.pending().note_setting(&format!("remote.{}.url", name.text), url.text);
    }
}

/// A push to a remote sends what the user has committed. One to a path is a way to copy files.
pub fn push<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let named = arguments.operands.first().copied().or(arguments.value("--repo"));
    let mut remotes = Vec::from_iter(named.filter(|remote| remote.text.contains(['/', '.'])));
    // A remote that the call itself points somewhere is only another name for that place.
    for (key, url) in overrides::from_call(git.process) {
        if let Some((name, "url" | "pushurl")) =
            key.strip_prefix("remote.").and_then(|rest| rest.rsplit_once('.'))
            && named.is_none_or(|named| named.text.eq_ignore_ascii_case(name))
        {
            remotes.push(arguments.program.with(url));
        }
    }
    let is_elsewhere = remotes.into_iter().any(|remote| {
        local_path(git, remote).is_some() && local_repository(git, remote) != git.repository()
    });
    if is_elsewhere && !git.is_dry_run() && !arguments.has("--delete") {
        history::read_everything(git);
    }
}

pub fn clone<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let Some(&source) = arguments.operands.first() else { return };
    for setting in arguments.values("--config") {
        let (key, value) = setting.text.split_once('=').unwrap_or_default();
        super::config::follow(git, &key.to_lowercase(), setting.with(value));
    }
    read_remote(git, source, None);
    let directory = arguments.operands.get(1).copied().unwrap_or_else(|| {
        let name = source.text.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
        source.with(name.rsplit(['/', ':']).next().unwrap_or(name))
    });
    make_directory(git, directory);
}

fn make_directory<'a>(git: &mut Invocation<'_, 'a>, directory: Arg<'a>) -> String {
    common::make_directory(git.process, directory);
    git.process.workspace().resolve(git.process.absolute(directory.text), true).path.into_owned()
}

pub fn init<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let top = match arguments.operands.first() {
        Some(&directory) => make_directory(git, directory),
        None => git.process.workspace().resolve(git.process.cwd(), true).path.into_owned(),
    };
    let template = git.value_or_variable("--template", "GIT_TEMPLATE_DIR");
    if let Some(template) = template.filter(|template| !template.text.is_empty()) {
        git.process.sweep(template, &Sweep::everything(Operation::Read));
        // It would add hooks of the command's choice to a repository that is already there.
        let hooks = git.keep(&path::join(&top, ".git/hooks"));
        if git.process.workspace().kind(path::parent(hooks)).is_some() {
            git.process.touch(template.with(hooks), Operation::Write);
        }
    }
    git.pending().note_repository(&top, Repository::at(&top, None));
}

/// A linked work tree answers to its main checkout's policy. Until it exists, the files that may
/// not be read count as second names of those in the main one.
pub fn worktree_add<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let Some(&directory) = arguments.operands.first() else { return };
    let top = make_directory(git, directory);
    let Some(main) = git.repository().filter(|_| is_known(&top)) else { return };
    let commit = arguments.operands.get(1).map_or("HEAD", |commit| commit.text);
    let files = Files::Tree(if is_known(commit) { commit } else { "HEAD" }.to_owned());
    for original in git.protected(&files, &Pathspecs::default(), Use::Read, &|_| true).0 {
        let copy = path::join(&top, path::relative_to(original, &main.top).unwrap_or_default());
        git.process.leave(directory.with(git.keep(&copy)), NewEntry::HardLink(original.to_owned()));
    }
    git.pending().note_repository(&top, Repository { top: top.clone(), ..main });
}

/// `submodule foreach` runs its command in each submodule.
pub fn submodule_foreach<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let Some((&script, rest)) = arguments.operands.split_first() else { return };
    let top = git.top();
    let words = ["config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
    let listing = git.client().text(&words.map(Fixed), None);
    let listing = git.answer(listing);
    let mut paths: Vec<_> =
        listing.split('\0').filter_map(|entry| Some(entry.split_once('\n')?.1)).collect();
    if paths.is_empty() {
        // The call may add one first.
        paths.push(crate::model::value::UNKNOWN);
    }
    git.process.set_env("toplevel", Some(top));
    for name in paths {
        git.process.set_env("sm_path", Some(git.keep(name)));
        git.process.set_cwd(git.keep(&path::join(top, name)));
        if rest.is_empty() {
            git.process.shell(script, Dialect::Bash, &[]);
        } else {
            run_configured(git.process, script, rest);
        }
    }
}
