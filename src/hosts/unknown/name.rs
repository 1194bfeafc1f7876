//! What the name of a tool says that it does.

use crate::model::access::Operation;
use crate::model::credential::is_listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Access(Operation),
    Remove,
    /// The arguments of `mv` or `cp`.
    Transfer(&'static [&'static str]),
    /// Of names or of contents.
    Search,
    /// Of contents.
    Grep,
    Run,
}

const VERBS: &[(&str, Effect)] = &[
    ("read get view open show fetch upload", Effect::Access(Operation::Read)),
    // Tools that are given code, and do not run it.
    (
        "add analyse analyze check comment compile convert explain format highlight lint parse \
         post render review scan validate",
        Effect::Access(Operation::Read),
    ),
    ("write create save append touch mkdir overwrite download", Effect::Access(Operation::Write)),
    ("edit replace patch update modify insert", Effect::Access(Operation::Edit)),
    ("list ls tree glob find", Effect::Access(Operation::List)),
    ("delete remove rm unlink trash", Effect::Remove),
    ("move rename mv", Effect::Transfer(&["mv"])),
    ("copy cp", Effect::Transfer(&["cp", "-r"])),
    ("search", Effect::Search),
    ("grep ripgrep rg", Effect::Grep),
    ("run exec execute eval evaluate", Effect::Run),
];

/// Things that run what they are given.
const RUNNERS: &str = "shell bash zsh powershell terminal process command repl interpreter python";

/// The words of a name or a key in snake, kebab or camel case, in lower case.
pub struct Words(Vec<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        let mut spaced = String::new();
        let mut after_lower = false;
        for c in name.chars().take(128) {
            if c.is_uppercase() && after_lower {
                spaced.push(' ');
            }
            after_lower = c.is_lowercase();
            spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        }
        Self(spaced.split_whitespace().map(str::to_owned).collect())
    }

    /// Whether any word is in `list`, which spaces separate.
    pub fn has(&self, list: &str) -> bool {
        self.0.iter().any(|word| is_listed(list, word))
    }

    pub fn ends_in(&self, list: &str) -> bool {
        self.0.last().is_some_and(|word| is_listed(list, word))
    }
}

/// A tool's own name, without its server's.
pub struct Name {
    pub words: Words,
    /// `None` if there is no verb that says.
    pub effect: Option<Effect>,
}

impl Name {
    pub fn of(tool: &str) -> Self {
        let own = tool.rsplit("__").next().and_then(|own| own.rsplit(['/', ':']).next());
        let own = own.unwrap_or(tool);
        let Words(mut words) = Words::of(own);
        if own.len() == tool.len() {
            words.drain(..own_start(&words));
        }
        let mut verbs = (0..words.len()).filter_map(|at| Some((at, verb(&words[at])?)));
        let first = verbs.next();
        // `find_and_replace` does what its second verb says.
        let effect = verbs.find(|&(at, _)| words[at - 1] == "and").or(first).map(|verb| verb.1);
        let words = Words(words);
        Self { effect: effect.or(words.has(RUNNERS).then_some(Effect::Run)), words }
    }

    /// Whether it runs a command that it is given, as `create_terminal` does too.
    pub fn runs_commands(&self) -> bool {
        self.effect == Some(Effect::Run)
            || self.effect == Some(Effect::Access(Operation::Write))
                && self.words.has("shell terminal process")
    }
}

fn verb(word: &str) -> Option<Effect> {
    VERBS.iter().find(|(verbs, _)| is_listed(verbs, word)).map(|&(_, effect)| effect)
}

/// Where the tool's name starts if the host joins it to the server's with a plain `_` or `-`: at
/// the last verb that has an object. A last word counts only if it says more than a noun would.
fn own_start(words: &[String]) -> usize {
    let starts_a_name = |&at: &usize| {
        let is_joined = at > 0 && is_listed("and or to", &words[at - 1]);
        let is_noun = |effect| match effect {
            Effect::Access(Operation::Read) => !is_listed("read get view", &words[at]),
            _ => at + 1 == words.len() && is_listed("list tree copy run search", &words[at]),
        };
        !is_joined && verb(&words[at]).is_some_and(|effect| !is_noun(effect))
    };
    let has_verb_before = |&at: &usize| words[..at].iter().any(|word| verb(word).is_some());
    (0..words.len()).rfind(starts_a_name).filter(has_verb_before).unwrap_or(0)
}
