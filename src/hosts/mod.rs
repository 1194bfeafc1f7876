//! Each coding agent's payloads and replies. [`Hook`] goes from the one to the other.

mod alternative;
mod claude;
pub(crate) mod cline;
mod codex;
mod copilot;
mod cursor;
mod dialect;
mod edits;
mod event;
mod gemini;
pub(crate) mod hook;
pub(crate) mod journal;
mod json;
mod loaded;
mod lowering;
mod moment;
mod opencode;
mod output;
mod plugin;
mod prompt;
mod refusal;
mod reply;
mod search_request;
mod sender;
pub(crate) mod setup;
mod unknown;
mod vscode;
mod windsurf;

pub use event::Event;
pub use hook::{Answer, Hook};
pub(crate) use refusal::Refusal;
pub use reply::Reply;
pub(crate) use setup::HOOK_FILES;

/// Makes [`Host`] from the list below it, so that a host is named in one place.
macro_rules! hosts {
    ($($(#[$doc:meta])* $host:ident => $setup:path,)*) => {
        /// A coding agent that the hook can be registered with.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Host {
            $(#[doc = concat!(stringify!($host), ".")] $(#[$doc])* $host,)*
        }

        impl Host {
            /// Every host.
            pub const ALL: [Self; [$(Self::$host),*].len()] = [$(Self::$host),*];

            pub(crate) const fn setup(self) -> &'static setup::Setup {
                match self {
                    $(Self::$host => &$setup,)*
                }
            }
        }
    };
}

hosts! {
    /// The CLI and the extension.
    Cline => cline::SETUP,
    Dline => cline::DLINE_SETUP,
    Claude => claude::SETUP,
    Codex => codex::SETUP,
    Gemini => gemini::SETUP,
    /// The CLI, and Copilot in VS Code.
    Copilot => copilot::SETUP,
    OpenCode => opencode::SETUP,
    Cursor => cursor::SETUP,
    Windsurf => windsurf::SETUP,
}

impl Host {
    /// The name on the command line, which is also that of the host's own program.
    pub fn name(self) -> &'static str {
        self.setup().name
    }
}

impl clap::ValueEnum for Host {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(clap::builder::PossibleValue::new(self.name()).aliases(self.setup().aliases))
    }
}
