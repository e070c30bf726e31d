//! What must not compile, and the message that says why. Each test runs `cargo check` on a tiny
//! project, so they show as ignored on a machine without cargo or without this checkout.

mod drift;
mod mistakes;
mod project;

use libtest_mimic::{Arguments, Trial};

use crate::project::Project;

/// Code that is added to the project's two crates, and what the compiler must say about it.
struct Case {
    name: &'static str,
    gpu: &'static str,
    /// Statements, which have a `stream` and the buffers `a` and `b`.
    host: &'static str,
    /// With nothing to say, it must compile.
    says: &'static [&'static str],
}

const SOUND: Case = Case {
    name: "the_project_itself_compiles",
    gpu: "",
    host: "stream.launch(Items::new(1), scale(a.view(), 2.0, b.view_mut()))?;",
    says: &[],
};

impl Case {
    const fn gpu(name: &'static str, gpu: &'static str, says: &'static [&'static str]) -> Self {
        Self {
            name,
            gpu,
            says,
            ..SOUND
        }
    }

    const fn host(name: &'static str, host: &'static str, says: &'static [&'static str]) -> Self {
        Self {
            name,
            host,
            says,
            ..SOUND
        }
    }

    fn trial(&'static self, group: &str) -> Trial {
        Trial::test(format!("{group}::{}", self.name), || {
            let (compiles, messages) = Project::take()?.check(self.gpu, self.host)?;
            match self.says.iter().find(|words| !messages.contains(*words)) {
                Some(words) => Err(format!("expected {words:?} in:\n{messages}").into()),
                None if compiles != self.says.is_empty() => Err(messages.into()),
                None => Ok(()),
            }
        })
    }
}

fn main() -> std::process::ExitCode {
    let groups = [
        ("sound", &[SOUND][..]),
        ("drift", drift::CASES),
        ("mistakes", mistakes::CASES),
    ];
    let trials = groups
        .into_iter()
        .flat_map(|(group, cases)| cases.iter().map(|case| case.trial(group)));
    let can_run = Project::is_possible();
    let trials = trials.map(|trial| trial.with_ignored_flag(!can_run));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
