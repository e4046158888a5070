//! pbrt's materials into raypack's.

use std::sync::Arc;

use super::arguments::Arguments;
use super::builder::Builder;
use super::outline::{MaterialName, unknown};
use super::spectra::{self, Spectrum};
use super::syntax::strings;
use super::textures::{COLOR, NUMBER};
use crate::diagnostic::{Error, Result};
use crate::formats::renderers::look::{Look, MAX_NESTING, nested_too_deep};
use crate::formats::renderers::paints::{is_constant, share};
use crate::formats::renderers::texts::{span, unsupported};
use crate::material::{Coat, CoatedMetal, ComplexIndex, Diffuse, DiffuseSheet, Glass, Metal, Microfacets, Plastic};
use crate::texture::{ImageTexture, Paint};

const ROUGHNESS: [&str; 3] = ["roughness", "uroughness", "vroughness"];

impl<'a> Builder<'a, '_, '_, '_> {
    /// With whether it has a texture. `depth` is the number of mixes around it.
    pub fn material(&mut self, name: MaterialName<'a>, depth: u32) -> Result<(Look, bool)> {
        if let Some(known) = self.looks.get(&name) {
            return Ok(known.clone());
        }
        let named = &self.outline.named_materials;
        let number = match name {
            MaterialName::Default => None,
            MaterialName::Unnamed(number) => Some(number),
            MaterialName::Named(name) if depth > MAX_NESTING => return Err(nested_too_deep().or_at(span(name))),
            MaterialName::Named(name) => Some(*named.get(name).ok_or_else(|| unknown("material", name, named.keys()))?),
        };
        let mut made = (Look::matte(0.5), false);
        if let Some(stated) = number.map(|number| &self.outline.materials[number]) {
            let mut own = stated.arguments("material");
            if stated.directive.name == "MakeNamedMaterial" {
                own.kind = own
                    .text("type")?
                    .ok_or_else(|| Error::at(own.at(), "expected a named material to have a `type`"))?;
            }
            let look = self.bsdf(&own, depth).and_then(|look| self.with_maps(&own, look));
            let is_textured =
                stated.directive.parameters.iter().any(|own| own.kind == "texture" || own.name == "normalmap");
            made = (own.close(look)?, is_textured || own.kind == "mix");
        }
        self.looks.insert(name, made.clone());
        Ok(made)
    }

    fn with_maps(&mut self, own: &Arguments<'a>, look: Look) -> Result<Look> {
        let height = self.paint(own, "displacement", 0.0, NUMBER)?;
        let Some(name) = own.text("normalmap")?.filter(|name| !name.is_empty()) else { return Ok(look.bumped(height)) };
        Ok(look.with_normals(Some(Arc::new(ImageTexture::new(self.image(name)?)))))
    }

    fn bsdf(&mut self, own: &Arguments<'a>, depth: u32) -> Result<Look> {
        let mut color = |name, default| self.paint(own, name, default, COLOR);
        match own.kind {
            "diffuse" => Look::new(Diffuse::new(share(color("reflectance", 0.5)?))),
            "diffusetransmission" => {
                let mut side = |name| Ok(share(color(name, 0.25)?.scaled(own.amount("scale", 1.0)?)));
                Look::new(DiffuseSheet { reflectance: side("reflectance")?, transmittance: side("transmittance")? })
            }
            "coateddiffuse" => {
                Look::new(Plastic { color: share(color("reflectance", 0.5)?), coat: self.coat(own, "eta", ROUGHNESS)?, saturates: true })
            }
            "conductor" => {
                let (index, microfacets) = (Some(self.metal_index(own, ["eta", "k"])?.into()), self.microfacets(own, ROUGHNESS)?);
                Look::new(Metal { index, microfacets, multiple_scattering: false, ..Metal::default() })
            }
            "coatedconductor" => Look::new(CoatedMetal {
                index: self.metal_index(own, ["conductor.eta", "conductor.k"])?.into(),
                microfacets: self.microfacets(own, ["conductor.roughness", "conductor.uroughness", "conductor.vroughness"])?,
                coat: self.coat(own, "interface.eta", ["interface.roughness", "interface.uroughness", "interface.vroughness"])?,
            }),
            "dielectric" | "thindielectric" => {
                let (ior, thin) = (self.ior(own, "eta")?, own.kind == "thindielectric");
                let microfacets = if thin { None } else { self.microfacets(own, ROUGHNESS)?.filter(|_| ior != 1.0) };
                Look::new(Glass { ior, thin, microfacets, relative: true, multiple_scattering: false, ..Glass::default() })
            }
            "mix" => {
                let names = own.given.get("materials").map_or(Ok(Vec::new()), |own| strings(own.values))?;
                let [first, second] = names[..] else { return Err(Error::new("expected `mix` to name two `materials`")) };
                let mut part = |name| self.material(MaterialName::Named(name), depth + 1).map(|made| made.0);
                Look::blend([part(first)?, part(second)?], self.paint(own, "amount", 0.5, NUMBER)?, self.loading.world)
            }
            "interface" | "none" | "" => Ok(Look::invisible()),
            _ => Err(own.unknown(
                "material",
                "diffuse coateddiffuse conductor coatedconductor dielectric thindielectric diffusetransmission mix interface",
                "measured hair subsurface",
            )),
        }
    }

    fn microfacets(&mut self, own: &Arguments<'a>, [both, u, v]: [&'static str; 3]) -> Result<Option<Microfacets>> {
        let exponent = if own.flag("remaproughness", true)? { 0.5 } else { 1.0 };
        let both = own.given.get(both);
        let [alpha, across] = [u, v]
            .map(|name| own.given.get(name).or(both).map_or(Ok(0.0.into()), |given| self.paint_of(own, given, NUMBER)));
        let (alpha, across) = (alpha?, across?);
        let addresses =
            [&alpha, &across].map(|paint| paint.texture.as_ref().map(|texture| Arc::as_ptr(texture).addr()));
        let is_round = alpha.color == across.color && addresses[0] == addresses[1];
        let is_polished = is_round && is_constant(&alpha, 0.0);
        Ok((!is_polished).then(|| Microfacets {
            alpha,
            alpha_across: (!is_round).then_some(across),
            exponent,
            ..Microfacets::default()
        }))
    }

    fn ior(&mut self, own: &Arguments<'a>, name: &'static str) -> Result<f32> {
        let Some(given) = own.given.get(name) else { return Ok(1.5) };
        let ior = match self.spectrum(given)? {
            Some(Spectrum::Measured(measured)) => {
                self.warn(span(given.name), "the refractive index is that of yellow light, and splits no colours");
                measured.extended(587.6)
            }
            _ if given.kind == "texture" => {
                return Err(unsupported(span(given.name), "a texture for a refractive index"));
            }
            _ => given.numbers()?.first().copied().unwrap_or(0.0),
        };
        // pbrt reads 0 as 1.
        if ior < 0.0 { Err(given.expected("0 or more")) } else { Ok(if ior == 0.0 { 1.0 } else { ior }) }
    }

    fn metal_index(&mut self, own: &Arguments<'a>, names: [&'static str; 2]) -> Result<ComplexIndex> {
        let parts = names.map(|name| own.given.get(name));
        if let Some(given) = own.given.get("reflectance") {
            if parts.iter().any(Option::is_some) {
                return Err(Error::at(span(given.name), "expected either a `reflectance` or an index, and not both"));
            }
            return Ok(ComplexIndex {
                reflectance: Some(share(self.paint_of(own, given, COLOR)?)),
                ..ComplexIndex::default()
            });
        }
        let copper = ["metal-Cu-eta", "metal-Cu-k"].map(Spectrum::named);
        let [eta, k] = [0, 1].map(|at| parts[at].map_or(Ok(copper[at].clone()), |given| self.spectrum(given)));
        let spectra = [eta?, k?];
        if let [Some(Spectrum::Measured(eta)), Some(Spectrum::Measured(k))] = &spectra {
            return Ok(spectra::metal(eta, k));
        }
        let mut paint = |at: usize| match (&spectra[at], parts[at]) {
            (None, Some(given)) => self.paint_of(own, given, COLOR),
            (spectrum, _) => Ok(spectrum.as_ref().map(Spectrum::surface).unwrap_or_default().into()),
        };
        Ok(ComplexIndex { eta: paint(0)?, k: paint(1)?, ..ComplexIndex::default() })
    }

    fn coat(&mut self, own: &Arguments<'a>, eta: &'static str, roughness: [&'static str; 3]) -> Result<Coat> {
        own.given.skip("nsamples g");
        let (thickness, albedo) = (self.paint(own, "thickness", 0.01, NUMBER)?, self.paint(own, "albedo", 0.0, COLOR)?);
        if thickness.texture.is_some() {
            self.warn(own.at_name("thickness"), "an even coat stands in for one whose thickness varies");
        }
        let middle = |paint: &Paint| paint.color * if paint.texture.is_some() { 0.5 } else { 1.0 };
        let scattered = crate::light::brightness(middle(&albedo)).min(1.0);
        if scattered > 0.0 {
            self.warn(own.at_name("albedo"), "a coat that only absorbs stands in for one that scatters");
        }
        // A walk between the layers meets the base at every second step.
        let most_bounces = Some((own.whole("maxdepth", 10)? / 2).max(1));
        let (ior, microfacets) = (self.ior(own, eta)?, self.microfacets(own, roughness)?);
        Ok(Coat {
            ior,
            microfacets: microfacets.filter(|_| ior != 1.0),
            optical_depth: middle(&thickness).x * (1.0 - scattered),
            most_bounces,
            ..Coat::default()
        })
    }
}
