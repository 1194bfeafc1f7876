//! Running recipes, with their dependencies and parameters.

use super::Just;
use super::syntax::{Expression, Named, Recipe, unindent};
use crate::follow::{recipe, secret};
use crate::model::path;
use crate::model::value::{Arg, Content, Source, UNKNOWN};

impl<'a> Recipe<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a [Expression<'a>]> {
        self.attributes.iter().find(|(known, _)| *known == name).map(|it| it.1)
    }
}

impl<'a> Just<'a, '_> {
    pub(super) fn invoke_all(&mut self, words: &[&'a str]) {
        let mut left = self.invoke(words);
        while !left.is_empty() && self.allowance.spend(left.len()) {
            left = self.invoke(&left);
        }
    }

    /// Runs the recipe that `words` start with, and gives the words that it does not take.
    fn invoke(&mut self, words: &[&'a str]) -> Vec<&'a str> {
        let Some((&name, rest)) = words.split_first() else {
            self.justfile.default.into_iter().for_each(|name| _ = self.invoke(&[name]));
            return Vec::new();
        };
        let name = self.justfile.aliases.get(name).copied().unwrap_or(name);
        if let Some(&recipe) = self.justfile.recipes.get(name) {
            let is_variadic = recipe.parameters.last().is_some_and(|it| it.is_variadic);
            let count =
                if is_variadic { rest.len() } else { recipe.parameters.len().min(rest.len()) };
            if self.justfile.ran.insert((name, rest[..count].to_vec())) {
                let part = format!("the recipe `{}`", [&[name], &rest[..count]].concat().join(" "));
                self.nested(|just| just.within(&part, |just| just.run(recipe, &rest[..count])));
            }
            return rest[count..].to_vec();
        }
        let (module, inner) = name.split_once("::").map_or((name, None), |(a, b)| (a, Some(b)));
        let Some(&file) = self.justfile.modules.get(module) else { return Vec::new() };
        let words = Vec::from_iter(inner.into_iter().chain(rest.iter().copied()));
        let mut left = Vec::new();
        self.nested(|just| just.open(file, |module| left = module.invoke(&words)));
        left
    }

    fn run(&mut self, recipe: Recipe<'a>, given: &[&'a str]) {
        let mut positional = vec![self.word(recipe.name)];
        let mut exported = Vec::new();
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let mut values = given.get(index..).unwrap_or_default().to_vec();
            values.truncate(if parameter.is_variadic { usize::MAX } else { 1 });
            if values.is_empty() {
                values.extend(parameter.default.map(|default| self.evaluate(default)));
            }
            positional.extend(values.iter().map(|value| self.word(value)));
            // With `[arg]`, a parameter may be an option, and the words do not line up.
            let value = if recipe.attribute("arg").is_some() {
                UNKNOWN
            } else {
                self.keep(&values.join(" "))
            };
            self.parameters.push((parameter.name, value));
            if parameter.is_exported || self.is_on("export") {
                exported.push((parameter.name, value));
            }
        }
        for (_, pair) in recipe.attributes.iter().filter(|(name, _)| *name == "env") {
            if let [name, value] = self.evaluate_all(pair)[..] {
                exported.push((name, value));
            }
        }
        if !self.is_on("positional-arguments") && recipe.attribute("positional-arguments").is_none()
        {
            positional.clear();
        }
        self.run_dependencies(recipe.before);

        let cwd = self.process.cwd();
        let outer =
            Vec::from_iter(exported.iter().map(|&(name, _)| (name, self.process.env(name))));
        exported.into_iter().for_each(|(name, value)| self.process.set_env(name, Some(value)));
        if let Some(&[directory]) = recipe.attribute("working-directory") {
            let directory = self.evaluate(directory);
            self.process.chdir(self.word(directory));
        } else if recipe.attribute("no-cd").is_some() {
            self.process.set_cwd(self.invoked_in);
        }
        let body = self.keep(&unindent(recipe.body));
        match body.starts_with("#!") || recipe.attribute("script").is_some() {
            true => self.run_script(recipe, body, &positional),
            false => self.run_lines(recipe, body, &positional),
        }
        outer.into_iter().for_each(|(name, value)| self.process.set_env(name, value));
        self.process.set_cwd(cwd);

        self.run_dependencies(recipe.after);
    }

    fn run_dependencies(&mut self, dependencies: &[Named<'a>]) {
        for &(name, arguments) in dependencies.iter().filter(|_| !self.arguments.has("--no-deps")) {
            let words = [vec![name], self.evaluate_all(arguments)].concat();
            self.invoke(&words);
        }
    }

    fn run_lines(&mut self, recipe: Recipe<'a>, body: &'a str, args: &[Arg<'a>]) {
        let is_quiet = self.arguments.has("-q")
            || self.is_on("quiet") && recipe.attribute("no-quiet").is_none();
        let (shell, is_dry) = (self.shell(), self.arguments.has("-n"));
        let mut lines = body.lines();
        while let Some(line) = lines.next().filter(|_| !self.process.is_finished()) {
            if line.starts_with('#') && self.is_on("ignore-comments") {
                continue;
            }
            let mut line = line.to_owned();
            while line.ends_with('\\')
                && let Some(next) = lines.next()
            {
                line.pop();
                line.push_str(next.trim_start());
            }
            let command = line.trim_start_matches(['@', '-']);
            let has_mark = line[..line.len() - command.len()].contains('@');
            let command = self.interpolate(self.keep(command));
            if is_dry || !is_quiet && has_mark == recipe.is_quiet {
                secret::shown(self.process, command);
            }
            if !is_dry && !self.allowance.is_spent() {
                let command = self.word(command);
                recipe::run_line(self.process, &shell, command, args);
            }
        }
    }

    fn run_script(&mut self, recipe: Recipe<'a>, body: &'a str, args: &[Arg<'a>]) {
        let script = self.interpolate(body);
        let is_dry = self.arguments.has("-n");
        if is_dry || recipe.is_quiet {
            secret::shown(self.process, script);
        }
        let mut interpreter = match (recipe.attribute("script"), script.strip_prefix("#!")) {
            (Some(words @ [_, ..]), _) => self.evaluate_all(words),
            (_, Some(rest)) => rest.lines().take(1).flat_map(str::split_whitespace).collect(),
            _ => self.setting("script-interpreter").unwrap_or(vec!["sh"]),
        };
        if is_dry || interpreter.is_empty() || self.allowance.is_spent() {
            return;
        }
        if let Some(dialect) = recipe::shell_dialect(&interpreter) {
            return self.process.shell(self.word(script), dialect, args);
        }
        // The script has no file, so its interpreter is given it as input.
        interpreter[0] = path::file_name(interpreter[0]);
        let words = interpreter.into_iter().chain(["/dev/stdin"]).map(|word| self.word(word));
        let argv = Vec::from_iter(words.chain(args.iter().skip(1).copied()));
        self.process.set_stdin(Content::exact(script, Source::Call));
        self.process.spawn(&argv);
        self.process.close_stdin();
    }
}
