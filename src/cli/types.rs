//! The `types` command.

use super::{Failure, Outcome, print};
use crate::diagnostic::Error;
use crate::params::{Choice, Parameter};
use crate::registry::{Kind, Registry};

#[derive(clap::Args)]
pub(super) struct TypesArgs {
    /// Only this type, or this kind of type (shape, material, texture, light, camera, component)
    name: Option<String>,
}

pub(super) fn run(TypesArgs { name }: &TypesArgs, registry: &Registry) -> Outcome {
    let mut lines = Vec::new();
    for &(kind, kind_name, _) in Kind::ALL {
        let wanted = |own: &str| name.as_deref().is_none_or(|name| name == own || name == kind_name);
        for known in registry.types().iter().filter(|known| known.kind == kind && wanted(known.name)) {
            let summary: Vec<_> = known.doc.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
            lines.push(format!("{} ({kind_name}): {}", known.name, summary.join(" ")));
            describe(&(known.parameters)(), 1, &mut lines);
            lines.push(String::new());
        }
    }
    if let Some(name) = name.as_deref().filter(|_| lines.is_empty()) {
        return Err(Failure::Usage(Error::unknown(
            0..0,
            "type",
            name,
            registry.types().iter().map(|known| known.name),
        )));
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
