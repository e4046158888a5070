//! The `types` command.

use super::terminal::{Outcome, print};
use crate::diagnostic::{Error, synonym};
use crate::formats::native;
use crate::params::{Choice, Parameter};
use crate::registry::{Kind, Registry};
use crate::render::Aov;
use crate::settings::{Integrator, RenderSettings};

#[derive(clap::Args)]
pub(super) struct TypesArgs {
    /// Only this type, or this kind of type (shape, material, texture, light, camera, integrator, aov, component)
    name: Option<String>,
}

/// A type as it is listed.
struct Listed {
    name: &'static str,
    kind: Kind,
    doc: &'static str,
    parameters: Vec<Parameter>,
    is_course: bool,
}

fn all_types(registry: &Registry) -> Vec<Listed> {
    let registered = registry.types().iter().map(|known| Listed {
        name: known.name,
        kind: known.kind,
        doc: known.doc,
        parameters: (known.parameters)(),
        is_course: known.physical_twin.is_some(),
    });
    let plain = |name, kind, doc, parameters| Listed { name, kind, doc, parameters, is_course: false };
    let own = native::own_tables().map(|(name, doc, parameters)| plain(name, Kind::Component, doc, parameters));
    let integrators = Integrator::ALL.iter().map(|&(_, name, doc)| plain(name, Kind::Integrator, doc, Vec::new()));
    let aovs = Aov::ALL.iter().map(|&(_, name, doc)| plain(name, Kind::Aov, doc, Vec::new()));
    let mut all: Vec<_> = integrators.chain(aovs).chain(registered).chain(own).collect();
    all.sort_by_key(|listed| (listed.is_course, listed.kind as u8));
    all
}

pub(super) fn run(TypesArgs { name }: &TypesArgs, registry: &Registry) -> Outcome {
    let (mut listed, mut lines) = (all_types(registry), Vec::new());
    if let Some(name) = name.as_deref() {
        let names: Vec<_> = listed.iter().map(|known| known.name).collect();
        let meant = synonym(name, &names).filter(|_| !names.contains(&name)).unwrap_or(name);
        listed.retain(|known| meant == known.name || meant == known.kind.name());
        if listed.is_empty() {
            return Err(Error::unknown_name("type", name, names).into_usage().into());
        }
    }
    let first_course = listed.iter().position(|known| known.is_course).filter(|&first| first > 0);
    for (index, Listed { name, kind, doc, parameters, .. }) in listed.into_iter().enumerate() {
        lines.extend((Some(index) == first_course).then(|| "For course scenes:\n".to_owned()));
        let summary: Vec<_> = doc.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
        lines.push(format!("{name} ({}): {}", kind.name(), summary.join(" ")));
        let is_course = |own: &Parameter| name == "render" && RenderSettings::FOR_COURSES.contains(&own.name);
        let (for_courses, general): (Vec<_>, Vec<_>) = parameters.into_iter().partition(is_course);
        describe(&general, 1, &mut lines);
        lines.extend((!for_courses.is_empty()).then(|| "  For course scenes:".to_owned()));
        describe(&for_courses, 1, &mut lines);
        lines.push(String::new());
    }
    print(lines.join("\n").trim_end())
}

fn describe(parameters: &[Parameter], depth: usize, lines: &mut Vec<String>) {
    let indent = "    ".repeat(depth);
    for Parameter { name, kind, default, doc, parts } in parameters {
        let default = default.as_ref().map_or_else(String::new, |default| format!(" = {default}"));
        lines.push(format!("{indent}{name}{default}  ({kind})  {doc}"));
        describe(parts, depth + 1, lines);
    }
}
