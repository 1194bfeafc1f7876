//! just: finding the justfile, taking in its items, and setting up what its recipes run in.

mod evaluate;
mod run;
mod syntax;

use std::env::consts;

use rustc_hash::{FxHashMap, FxHashSet};

use self::syntax::{Expression, Item, Recipe};
use crate::follow::recipe::{self, Allowance, File};
use crate::follow::text::{is_among, split_name};
use crate::follow::{Arguments, Process, secret};
use crate::model::access::Operation;
use crate::model::secret_gap::holds_secret;
use crate::model::value::{Arg, Content, Source};
use crate::model::{dotenv, path};

const NAMES: [&str; 4] = ["justfile", "Justfile", ".justfile", "JUSTFILE"];
/// The attributes that keep a recipe to some systems.
const SYSTEMS: &str = "linux macos windows unix openbsd freebsd netbsd dragonfly android";
/// The options with which no recipe is run and no variable is evaluated.
const INERT: [&str; 4] = ["-l", "-s", "-g", "--dump"];

/// The items of one module, with those that it imports.
#[derive(Default)]
struct Justfile<'a> {
    path: &'a str,
    /// The same path, unless the call supplies the text.
    in_project: Option<&'a str>,
    settings: FxHashMap<&'a str, &'a [Expression<'a>]>,
    assignments: FxHashMap<&'a str, Expression<'a>>,
    /// The variables in their order, and whether each is exported.
    names: Vec<(&'a str, bool)>,
    values: FxHashMap<&'a str, &'a str>,
    recipes: FxHashMap<&'a str, Recipe<'a>>,
    default: Option<&'a str>,
    aliases: FxHashMap<&'a str, &'a str>,
    modules: FxHashMap<&'a str, &'a str>,
    imported: FxHashSet<String>,
    /// A recipe runs once for each list of arguments.
    ran: FxHashSet<(&'a str, Vec<&'a str>)>,
}

struct Just<'a, 'r> {
    process: &'r mut dyn Process<'a>,
    arguments: &'r Arguments<'a>,
    allowance: &'r mut Allowance,
    justfile: &'r mut Justfile<'a>,
    /// The path of the outermost justfile.
    root: &'a str,
    invoked_in: &'a str,
    parameters: Vec<(&'a str, &'a str)>,
}

pub fn follow<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&INERT) && !arguments.has("-c") {
        return;
    }
    let invoked_in = process.cwd();
    let overrides = arguments.operands.iter().take_while(|word| word.text.contains('=')).count();
    let (operands, command) = match &arguments.operands[overrides..] {
        command if arguments.has("-c") => (&[][..], command),
        operands => (operands, &[][..]),
    };
    let mut words = Vec::from_iter(operands.iter().map(|word| word.text));
    // The first word may start with the directory to search from.
    let (directory, first) = split_name(words.first().unwrap_or(&""));
    words.splice(..words.len().min(1), Some(first).filter(|name| !name.is_empty()));
    let mut just = Just {
        process,
        arguments,
        allowance: &mut Allowance::default(),
        justfile: &mut Justfile::default(),
        root: "",
        invoked_in,
        parameters: Vec::new(),
    };
    let named = arguments.value("-f").map(|file| just.process.absolute(file.text));
    let start = just.keep(&path::normalize(just.process.absolute(directory)));
    let mut working_directory = invoked_in;
    if let Some(root) = named.or_else(|| just.find_upwards(start, &NAMES)) {
        just.root = root;
        just.open(root, |just| match command {
            [_, ..] => working_directory = just.process.cwd(),
            _ if arguments.has("--evaluate") => just.print_variables(words.first().copied()),
            _ => just.invoke_all(&words),
        });
    }
    // This is the call's own command, which only runs in the justfile's environment.
    if !command.is_empty() {
        just.process.set_cwd(working_directory);
        just.process.spawn(command);
    }
    if just.allowance.is_spent() {
        just.process.unresolved(arguments.program, "its justfile expands too far to be followed");
    }
}

impl<'a> Just<'a, '_> {
    /// Runs `body` in the module at `path`, once that is set up.
    fn open(&mut self, path: &'a str, mut body: impl FnMut(&mut Just<'a, '_>)) {
        let name = self.word(path);
        let Some(file) = File::read(self.process, name) else { return };
        let (cwd, outer) = (self.process.cwd(), std::mem::take(self.justfile));
        (self.justfile.path, self.justfile.in_project) = (path, file.in_project);
        let words = self.arguments.operands.iter().map(|word| word.text);
        let part =
            format!("the run `{}`", Vec::from_iter(["just"].into_iter().chain(words)).join(" "));
        self.within(&part, |just| {
            just.read(path, &file);
            just.enter_directory();
            just.load_dotenv();
            just.assign_variables();
            body(just);
        });
        let is_projects = self.justfile.in_project.is_some() && outer.in_project.is_none();
        if is_projects {
            // A limit that a project's file passes is not held against the call.
            self.allowance.renew();
        }
        *self.justfile = outer;
        self.process.set_cwd(cwd);
    }

    fn read(&mut self, path: &'a str, file: &File<'a>) {
        let mut imports = Vec::new();
        for text in &file.texts {
            let text = self.keep(&text.replace("\r\n", "\n"));
            self.allowance.spend(text.len());
            for item in syntax::items(self.process.arena(), text) {
                imports.extend(self.add(item, path::parent(path)));
            }
        }
        for path in imports {
            if self.justfile.imported.insert(path::normalize(path).into_owned()) {
                let word = self.word(path);
                self.process.touch(word, Operation::Load);
                let Some(file) = File::read(self.process, word) else { continue };
                // What the importing file defines wins.
                let outer = (self.justfile.recipes.clone(), self.justfile.assignments.clone());
                self.allowance.spend(outer.0.len() + outer.1.len());
                self.nested(|just| just.read(path, &file));
                self.justfile.recipes.extend(outer.0);
                self.justfile.assignments.extend(outer.1);
            }
        }
    }

    /// Gives the path to import, if the item is an import.
    fn add(&mut self, item: Item<'a>, directory: &str) -> Option<&'a str> {
        match item {
            Item::Import(file) => return Some(self.keep(&path::join(directory, file))),
            Item::Setting((name, value)) => _ = self.justfile.settings.insert(name, value),
            Item::Alias(name, target) => _ = self.justfile.aliases.insert(name, target),
            Item::Assignment { name, value, is_exported } => {
                self.justfile.assignments.insert(name, value);
                self.justfile.names.push((name, is_exported));
            }
            Item::Module(name, file) => {
                let base = path::join(directory, file.unwrap_or(name));
                let endings = [".just", "/mod.just", "/justfile", "/Justfile", "/.justfile", ""];
                let mut files = endings.iter().map(|ending| self.keep(&[&base, *ending].concat()));
                let file = files.find(|file| self.exists(file))?;
                self.justfile.modules.insert(name, file);
            }
            Item::Recipe(recipe) => {
                let names = recipe.attributes.iter().map(|it| it.0);
                let systems = Vec::from_iter(names.filter(|name| is_among(name, SYSTEMS)));
                if systems.is_empty()
                    || systems.contains(&consts::OS)
                    || systems.contains(&consts::FAMILY)
                {
                    self.justfile.recipes.insert(recipe.name, recipe);
                    if self.justfile.default.is_none() || recipe.attribute("default").is_some() {
                        self.justfile.default = Some(recipe.name);
                    }
                }
            }
        }
        None
    }

    fn enter_directory(&mut self) {
        match self.arguments.value("-d").filter(|_| self.justfile.path == self.root) {
            Some(directory) => self.process.chdir(directory),
            None if self.justfile.path.starts_with("/dev/") => {}
            None => self.process.set_cwd(path::parent(self.justfile.path)),
        }
        if let Some([directory]) = self.setting("working-directory").as_deref() {
            self.process.chdir(self.word(directory));
        }
    }

    fn load_dotenv(&mut self) {
        let mut choose = |option, setting| {
            let given = self.arguments.value(option).map(|word| word.text);
            given.or_else(|| self.setting(setting)?.first().copied())
        };
        let (path, name) =
            (choose("-E", "dotenv-path"), choose("--dotenv-filename", "dotenv-filename"));
        let overrides = self.is_on("dotenv-override");
        let is_on = name.is_some()
            || overrides
            || self.is_on("dotenv-load")
            || self.is_on("dotenv-required");
        let found =
            || is_on.then(|| self.find_upwards(self.process.cwd(), &[name.unwrap_or(".env")]))?;
        let Some(file) = path.or_else(found).filter(|_| !self.arguments.has("--no-dotenv")) else {
            return;
        };
        let file = self.word(file);
        self.process.touch(file, Operation::Load);
        let mut variables = secret::variables(self.process, file);
        if variables.is_empty() {
            let texts = File::read(self.process, file).map(|it| it.texts).unwrap_or_default();
            let entries = texts.into_iter().flat_map(dotenv::entries);
            variables.extend(entries.map(|entry| (entry.key, self.keep(&entry.value))));
        }
        variables.retain(|(name, _)| overrides || self.process.env(name).is_none());
        variables.into_iter().for_each(|(name, value)| self.process.set_env(name, Some(value)));
    }

    fn assign_variables(&mut self) {
        if self.justfile.path == self.root {
            let set = Vec::from_iter(self.arguments.values("--set").map(|word| word.text));
            self.justfile.values.extend(set.chunks_exact(2).map(|pair| (pair[0], pair[1])));
            self.justfile
                .values
                .extend(self.arguments.operands.iter().map_while(|it| it.text.split_once('=')));
        }
        let (exports_all, is_lazy) = (self.is_on("export"), self.is_on("lazy"));
        for (name, is_exported) in self.justfile.names.clone() {
            if is_exported || exports_all {
                let value = self.variable(name);
                self.process.set_env(name, Some(value));
            } else if !is_lazy {
                self.variable(name);
            }
        }
    }

    fn print_variables(&mut self, only: Option<&str>) {
        for (name, _) in self.justfile.names.clone() {
            let value = self.variable(name);
            if only.is_none_or(|only| only == name) && holds_secret(value) {
                let line = self.keep(&format!("{name} := \"{value}\"\n"));
                self.process.print(Content::exact(line, Source::Outside));
            }
        }
    }

    fn setting(&mut self, name: &str) -> Option<Vec<&'a str>> {
        let value = *self.justfile.settings.get(name)?;
        Some(self.evaluate_all(value))
    }

    fn is_on(&mut self, name: &str) -> bool {
        self.setting(name).is_some_and(|value| value != ["false"])
    }

    fn shell(&mut self) -> Vec<&'a str> {
        let given = self.arguments.value("--shell").map(|shell| vec![shell.text, "-c"]);
        let for_windows = || cfg!(windows).then(|| self.setting("windows-shell"))?;
        given.or_else(for_windows).or_else(|| self.setting("shell")).unwrap_or(vec!["sh"])
    }

    fn within(&mut self, part: &str, mut body: impl FnMut(&mut Just<'a, '_>)) {
        let Self { arguments, root, invoked_in, .. } = *self;
        let (allowance, justfile) = (&mut *self.allowance, &mut *self.justfile);
        recipe::within(self.process, justfile.in_project, part, |process| {
            let parameters = Vec::new();
            body(&mut Just {
                process,
                arguments,
                allowance,
                justfile,
                root,
                invoked_in,
                parameters,
            });
        });
    }

    /// Runs `body` one level deeper, if the limits allow that.
    fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.process.is_finished() || !self.allowance.descend() {
            return None;
        }
        let result = body(self);
        self.allowance.ascend();
        Some(result)
    }

    fn find_upwards(&self, start: &str, names: &[&str]) -> Option<&'a str> {
        let files = path::ancestors(start)
            .flat_map(|it| names.iter().map(move |name| path::join(it, name)));
        files.map(|file| self.keep(&file)).find(|file| self.exists(file))
    }

    fn exists(&self, file: &'a str) -> bool {
        self.process.workspace().kind(self.process.absolute(file)).is_some()
    }

    fn word(&self, text: &'a str) -> Arg<'a> {
        self.arguments.program.with(text)
    }

    fn keep(&self, text: &str) -> &'a str {
        self.process.arena().alloc_str(text)
    }
}
