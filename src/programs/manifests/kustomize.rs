//! kustomize prints the resources and the generators' files that a kustomization lists.

use rustc_hash::FxHashSet;

use super::yaml::Node;
use super::{is_file, show, text_of, within};
use crate::follow::{Arguments, Process};
use crate::model::value::Arg;

const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// Keys that list files, or directories with a kustomization of their own.
const PARTS: [&str; 6] =
    ["resources", "bases", "components", "patches", "patchesStrategicMerge", "patchesJson6902"];

/// `kustomize build` and `kubectl kustomize`.
pub fn build<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if !arguments.has("--help") {
        let directory = arguments.operands.first().copied();
        render(process, directory.unwrap_or(arguments.program.with(".")));
    }
}

/// `kubectl apply -k` prints the objects only if it is asked for them.
pub fn apply<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let prints = arguments.values_anywhere("-o").any(|format| format.text != "name");
    if let Some(directory) = arguments.value("-k").filter(|_| prints) {
        render(process, directory);
    }
}

fn render<'a>(process: &mut dyn Process<'a>, root: Arg<'a>) {
    let (mut pending, mut seen) = (vec![root], FxHashSet::default());
    while let Some(directory) = pending.pop().filter(|_| !process.is_finished()) {
        let files = NAMES.map(|name| within(process, directory, name));
        let Some(file) = files.into_iter().find(|&file| is_file(process, file)) else { continue };
        if !seen.insert(process.workspace().resolve(file.text, true).path.to_string()) {
            continue;
        }
        show(process, file);
        let document = Node::parse(process.arena(), text_of(process, file).unwrap_or(""));
        for name in PARTS.iter().flat_map(|key| document.paths(key)) {
            let part = within(process, directory, name);
            if is_file(process, part) { show(process, part) } else { pending.push(part) }
        }
        let generators = ["secretGenerator", "configMapGenerator"].map(|key| document.get(key));
        for generator in generators.into_iter().flat_map(Node::items) {
            for source in ["envs", "env", "files"].iter().flat_map(|key| generator.paths(key)) {
                let name = source.split_once('=').map_or(source, |(_, name)| name);
                let file = within(process, directory, name);
                show(process, file);
            }
            if process.is_finished() {
                return;
            }
        }
    }
}
