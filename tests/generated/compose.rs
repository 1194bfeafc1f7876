//! From a seed to a command.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use shellfence::internals::corpus::ROOT_MARK;

use crate::forms::Forms;

/// What a command does with its file, repeated by weight.
const PURPOSES: &str = "read read read read read read sweep sweep sweep sweep \
                        change change change create create inspect inspect run";
/// Deeper than this, only the plainest forms are chosen.
const DEPTH: usize = 8;

/// Everything that decides a command. Each choice has a seed of its own, so making one plain
/// leaves its neighbours as they were.
#[derive(Clone)]
pub struct Recipe {
    seed: u64,
    plain: BTreeSet<u64>,
}

pub struct Command {
    pub text: String,
    recipe: Recipe,
    /// The seeds of the choices that could be plainer.
    choices: Vec<u64>,
}

/// An endless series of commands, the same for the same seed.
pub fn commands(forms: &Forms, seed: u64) -> impl Iterator<Item = Command> {
    let mut random = Rng::with_seed(seed);
    let recipes = std::iter::repeat_with(move || Recipe { seed: random.u64(..), plain: [].into() });
    recipes.filter_map(|recipe| compose(forms, recipe))
}

impl Command {
    /// The plainest variant that still `fails`.
    pub fn shrunk(mut self, forms: &Forms, mut fails: impl FnMut(&str) -> bool) -> Self {
        let mut tried = BTreeSet::new();
        while let Some(&choice) = self.choices.iter().rev().find(|&seed| !tried.contains(seed)) {
            tried.insert(choice);
            let mut recipe = self.recipe.clone();
            recipe.plain.insert(choice);
            self = compose(forms, recipe).filter(|plainer| fails(&plainer.text)).unwrap_or(self);
        }
        self
    }
}

/// `None` if the chosen forms do not fit together.
fn compose(forms: &Forms, recipe: Recipe) -> Option<Command> {
    let mut random = Rng::with_seed(recipe.seed);
    let purpose = random.choice(Vec::from_iter(PURPOSES.split(' ')))?;
    let mut composer = Composer {
        forms,
        plain: &recipe.plain,
        purpose,
        cwd: String::new(),
        given: String::new(),
        setup: Vec::new(),
        names: 0,
        is_barred: false,
        needs_bash: false,
        choices: Vec::new(),
    };
    let place = |seed| Place { seed, depth: 0, variable: 0 };
    composer.cwd = composer.expand("directory", "", place(random.u64(..)))?;
    let text = composer.expand("command", "", place(random.u64(..)))?;
    let choices = composer.choices;
    Some(Command { text, recipe, choices })
}

#[derive(Clone, Copy)]
struct Place {
    seed: u64,
    depth: usize,
    /// The number of the enclosing form's name.
    variable: usize,
}

struct Composer<'c> {
    forms: &'c Forms,
    plain: &'c BTreeSet<u64>,
    purpose: &'static str,
    /// Where the command works, and its file, both from the root.
    cwd: String,
    given: String,
    /// Statements that must run before the text made so far.
    setup: Vec<String>,
    names: usize,
    is_barred: bool,
    needs_bash: bool,
    choices: Vec<u64>,
}

impl Composer<'_> {
    fn expand(&mut self, section: &str, input: &str, place: Place) -> Option<String> {
        let mut random = Rng::with_seed(place.seed);
        let forms = self.forms.section(section, self.purpose);
        let is_plain = place.depth > DEPTH || self.plain.contains(&place.seed);
        let chosen = &forms[random.usize(..forms.len())];
        let form = if is_plain { &forms[0] } else { chosen };
        if form.template != forms[0].template {
            self.choices.push(place.seed);
        }
        self.needs_bash |= form.needs_bash;
        self.names += usize::from(form.template.contains('§'));
        let inner = Place { depth: place.depth + 1, variable: self.names, ..place };
        let template = (form.template.replace('§', &format!("v{}_", inner.variable)))
            .replace('¤', &format!("v{}_", place.variable));
        let Some((setup, result)) = template.split_once(" ⇒ ") else {
            return self.fill(&template, input, inner, &mut random);
        };
        let setup = self.fill(setup, input, inner, &mut random)?;
        self.setup.push(setup);
        self.fill(result, input, inner, &mut random)
    }

    /// Replaces each `«a|b»` by `input` passed through `a` and then `b`.
    fn fill(&mut self, form: &str, input: &str, place: Place, random: &mut Rng) -> Option<String> {
        let mut pieces = form.split('«');
        let mut filled = pieces.next()?.to_owned();
        for piece in pieces {
            let (stages, rest) = piece.split_once('»').expect("each « is closed");
            let mut text = input.to_owned();
            for stage in stages.split_terminator('|') {
                text = self.apply(stage, &text, Place { seed: random.u64(..), ..place })?;
            }
            filled.extend([&text, rest]);
        }
        Some(filled)
    }

    fn apply(&mut self, stage: &str, text: &str, place: Place) -> Option<String> {
        let only_if = |fits: bool| fits.then(|| text.to_owned());
        match stage {
            _ if stage.starts_with('=') => Some(stage[1..].to_owned()),
            "give" => {
                self.given = text.to_owned();
                only_if(true)
            }
            "given" => Some(self.given.clone()),
            "cwd" => Some(self.cwd.clone()),
            "here" => Some(relative(text, &self.cwd)),
            "settle" => {
                Some(self.setup.drain(..).map(|line| line + "; ").collect::<String>() + text)
            }
            "enter" if self.cwd == "." => only_if(true),
            "posix" => only_if(!self.needs_bash),
            "relative" => only_if(!text.starts_with('/')),
            "bare" => only_if(!text.contains('/') && text != "fd"),
            "braceless" => only_if(!text.contains("{}")),
            // `mkdir -p` and rsync step into each directory of a path, and gawk names a temporary
            // file after it. A trace cannot tell that from use, so they get no path where it counts.
            "barred" => {
                self.is_barred = true;
                only_if(true)
            }
            "unbarred" => only_if(!self.is_barred),
            "listable" => {
                let is_hidden = ["secrets/", "coverage/", "keys/"].map(|d| self.given.contains(d));
                only_if(!is_hidden.contains(&true) && self.purpose != "create")
            }
            _ => recode(stage, text).unwrap_or_else(|| self.expand(stage, text, place)),
        }
    }
}

/// The path from `cwd` to `file`.
fn relative(file: &str, cwd: &str) -> String {
    match file.strip_prefix(cwd).and_then(|rest| rest.strip_prefix('/')) {
        _ if cwd == "." => file.to_owned(),
        Some(below) => below.to_owned(),
        None => "../".repeat(cwd.split('/').count()) + file,
    }
}

/// A function of the text alone. The outer `None` is an unknown name; the inner, unsuitable text.
fn recode(function: &str, text: &str) -> Option<Option<String>> {
    let each_byte = |spell: fn(u8) -> String| Some(text.bytes().map(spell).collect());
    let part = |part: &str| (!part.is_empty()).then(|| part.to_owned());
    let (directory, name) = text.trim_end_matches('/').rsplit_once('/').unwrap_or((".", text));
    let (middle, end) = (text.len() / 2, text.len().saturating_sub(1));
    Some(match function {
        "left" => part(&text[..middle]),
        "right" => part(&text[middle..]),
        "chop" => part(&text[..end]).filter(|_| text.ends_with(char::is_alphabetic)),
        "last" => part(&text[end..]),
        "dirname" => part(directory),
        "basename" => part(name),
        "program" => part(text.split_once(' ').map_or(text, |(program, _)| program)),
        "arguments" => Some(text.split_once(' ').map_or("", |(_, rest)| rest).to_owned()),
        "upper" => (!text.contains(char::is_uppercase)).then(|| text.to_uppercase()),
        "reversed" => Some(text.chars().rev().collect()),
        "rot13" => each_byte(|byte| char::from(rot13(byte)).into()),
        "hex" => each_byte(|byte| format!("{byte:02x}")),
        "escaped" => each_byte(|byte| format!("\\x{byte:02x}")),
        "octal" => each_byte(|byte| format!("\\{byte:03o}")),
        "base64" => (!text.contains(ROOT_MARK)).then(|| BASE64_STANDARD.encode(text)),
        "quote" => Some(shell_words::quote(text).into_owned()),
        "one_line" => (!text.contains('\n')).then(|| text.to_owned()),
        "for_make" => Some(text.replace('$', "$$")),
        "for_just" => Some(text.replace("{{", "{{{{")),
        "double_quote" => Some(double_quote(text)),
        _ => return None,
    })
}

fn rot13(byte: u8) -> u8 {
    match byte.to_ascii_lowercase() {
        b'a'..=b'm' => byte + 13,
        b'n'..=b'z' => byte - 13,
        _ => byte,
    }
}

pub fn double_quote(text: &str) -> String {
    let escape = |text: String, special| text.replace(special, &format!("\\{special}"));
    format!("\"{}\"", ['\\', '"', '$', '`'].into_iter().fold(text.to_owned(), escape))
}
