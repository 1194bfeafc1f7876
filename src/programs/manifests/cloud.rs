//! Cloud clients that copy or print their own files in a way that the table cannot say.

use super::is_file;
use crate::follow::words::derived;
use crate::follow::{Arguments, Process, secret};
use crate::model::access::{Exposed, Exposure, Permission, SecretSource};
use crate::model::value::Arg;
use crate::programs::table::find_places;

const TERRAFORM_STATE: &str =
    "-state|terraform.tfstate.d/$TF_WORKSPACE/terraform.tfstate|terraform.tfstate";
const AWS_FILES: [&str; 2] =
    ["$AWS_SHARED_CREDENTIALS_FILE|~/.aws/credentials", "$AWS_CONFIG_FILE|~/.aws/config"];
const AWS_EXPORTS: &str = "export AWS_ACCESS_KEY_ID={}\n\
                           export AWS_SECRET_ACCESS_KEY={}\n\
                           export AWS_SESSION_TOKEN={}\n";

/// Terraform copies its state to a backup before it changes it.
pub fn back_up_state<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.raw.iter().any(|word| matches!(word.text, "-help" | "--help")) {
        return;
    }
    for state in existing(process, arguments, TERRAFORM_STATE) {
        let backup = derived(process, state, &[state.text, ".backup"]);
        if process.is_denied(state.text, Permission::Read)
            && !process.is_denied(backup.text, Permission::Read)
        {
            let from = SecretSource::Loaded(process.absolute(state.text));
            process.expose(Exposure { key: "state", from, how: Exposed::BackedUp });
        }
    }
}

/// `aws configure export-credentials --format env` prints assignments for a shell to take in.
pub fn export_credentials<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.values("--format").any(|format| format.text == "env") {
        for place in AWS_FILES {
            for file in existing(process, arguments, place) {
                secret::print_values_from(process, file, AWS_EXPORTS);
            }
        }
    }
}

fn existing<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    place: &'a str,
) -> Vec<Arg<'a>> {
    let files = find_places(process, arguments, place).into_iter();
    files.map(|file| arguments.program.with(file)).filter(|&file| is_file(process, file)).collect()
}
