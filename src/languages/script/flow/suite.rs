//! Calling the tests of a file that a runner has been given.

use super::Flow;
use super::call::{Call, parameter_name};
use super::store::GLOBALS;
use super::value::{ScopeId, Value};
use crate::languages::script::language::Language::Python;

/// How deep fixtures that ask for fixtures are followed.
const FIXTURE_DEPTH: usize = 3;

/// Which of a file's tests are run.
#[derive(Clone, Default)]
pub struct Selection<'a> {
    /// A class, a function or both. Without any, all are run.
    pub names: Vec<&'a str>,
    /// What a test's name must hold, as for pytest's `-k`.
    pub keyword: Option<&'a str>,
}

impl<'a> Flow<'a, '_> {
    pub(super) fn run_tests(&mut self, selection: &Selection<'a>) {
        // JavaScript's tests are callbacks, which have escaped. Their names are not kept.
        if self.language == Python || selection.keyword.is_some() {
            self.escaped.clear();
        }
        if self.language == Python {
            self.run_tests_in(GLOBALS, &selection.names, selection.keyword);
        }
    }

    fn run_tests_in(&mut self, scope: ScopeId, names: &[&str], keyword: Option<&str>) {
        let mut members = Vec::from_iter(self.store.entries(scope));
        members.retain(|(name, _)| names.first().is_none_or(|wanted| wanted == name));
        for (name, member) in members {
            let keyword = keyword.filter(|keyword| !name.contains(keyword));
            match member {
                Value::Function(_) if name.starts_with("test") && keyword.is_none() => {
                    self.in_branch(|flow| flow.run_test(scope, name, member));
                }
                Value::Object(class) if scope == GLOBALS && self.store.scopes[class.0].is_class => {
                    self.run_tests_in(class, names.get(1..).unwrap_or_default(), keyword);
                }
                _ => {}
            }
        }
    }

    fn run_test(&mut self, scope: ScopeId, name: &'a str, test: Value<'a>) {
        let mut call = self.fixtures_for(test, FIXTURE_DEPTH);
        if scope == GLOBALS {
            self.call(test, &call);
            return;
        }
        let case = self.store.new_vague_object();
        self.store.scopes[case.0].prototype = Some(scope);
        for name in ["setUpClass", "setUp", "setup_method", name, "tearDown"] {
            call.name = name;
            if self.store.member(scope, name).is_some() {
                self.call_method(Value::Object(case), &call);
            }
        }
    }

    /// pytest gives each parameter what the function of that name gives.
    fn fixtures_for(&mut self, function: Value<'a>, depth: usize) -> Call<'a> {
        let mut call = Call::default();
        let Value::Function(closure) = function else { return call };
        let names = closure.function.parameters.iter().filter_map(parameter_name);
        for name in names.filter(|name| !matches!(*name, "self" | "cls")) {
            let preloaded = self.preloaded.iter().rev().copied();
            let mut scopes = [GLOBALS].into_iter().chain(preloaded);
            let value = match scopes.find_map(|scope| self.store.get(scope, name)) {
                Some(fixture @ Value::Function(_)) if depth > 0 && !self.is_over_allowance() => {
                    let given = self.fixtures_for(fixture, depth - 1);
                    self.call(fixture, &given)
                }
                _ => Value::Unknown,
            };
            call.named.push((name, value));
        }
        call
    }
}
