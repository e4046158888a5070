//! The `types` command.

use super::{Failure, Outcome, print};
use crate::diagnostic::Error;
use crate::formats::native;
use crate::params::{Choice, Parameter};
use crate::registry::{Kind, Registry};

#[derive(clap::Args)]
pub(super) struct TypesArgs {
    /// Only this type, or this kind of type (shape, material, texture, light, camera, component)
    name: Option<String>,
}

pub(super) fn run(TypesArgs { name }: &TypesArgs, registry: &Registry) -> Outcome {
    let of_kind = |&(kind, kind_name, _): &(Kind, &'static str, _)| {
        let types = registry.types().iter().filter(move |known| known.kind == kind);
        types.map(move |known| (known.name, kind_name, known.doc, (known.parameters)()))
    };
    let own = native::own_tables().map(|(name, doc, parameters)| (name, Kind::Component.name(), doc, parameters));
    let (all, mut lines): (Vec<_>, _) = (Kind::ALL.iter().flat_map(of_kind).chain(own).collect(), Vec::new());
    for (own, kind, doc, parameters) in
        all.iter().filter(|known| name.as_deref().is_none_or(|name| name == known.0 || name == known.1))
    {
        let summary: Vec<_> = doc.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
        lines.push(format!("{own} ({kind}): {}", summary.join(" ")));
        describe(parameters, 1, &mut lines);
        lines.push(String::new());
    }
    if let Some(name) = name.as_deref().filter(|_| lines.is_empty()) {
        return Err(Failure::Usage(Error::unknown(0..0, "type", name, all.iter().map(|known| known.0))));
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
