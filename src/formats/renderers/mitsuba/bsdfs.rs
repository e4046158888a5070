//! BSDFs into materials.

use super::document::Data;
use super::properties::Properties;
use super::reader::Reader;
use super::textures::Use;
use crate::diagnostic::{Error, Result};
use crate::formats::renderers::look::{Look, MAX_NESTING, nested_too_deep};
use crate::formats::renderers::paints::{grey, share};
use crate::material::{
    Coat, CoatedMetal, ComplexIndex, Diffuse, DiffuseSheet, FacetDistribution, Glass, Metal, Microfacets, Plastic,
    Principled,
};
use crate::spectrum::LUMINANCE;

const AIR: f32 = 1.000_277;
const BK7: f32 = 1.5046;
const POLYPROPYLENE: f32 = 1.49;

/// At 589 nm, from Hecht's "Optics".
#[rustfmt::skip]
const INDICES: [(&str, f32); 23] = [
    ("vacuum", 1.0), ("helium", 1.000_036), ("hydrogen", 1.000_132), ("air", AIR), ("carbon dioxide", 1.000_45),
    ("water", 1.333), ("acetone", 1.36), ("ethanol", 1.361), ("carbon tetrachloride", 1.461), ("glycerol", 1.4729),
    ("benzene", 1.501), ("silicone oil", 1.520_45), ("bromine", 1.661), ("water ice", 1.31), ("fused quartz", 1.458),
    ("pyrex", 1.47), ("acrylic glass", 1.49), ("polypropylene", POLYPROPYLENE), ("bk7", BK7), ("sodium chloride", 1.544),
    ("amber", 1.55), ("pet", 1.575), ("diamond", 2.419),
];

fn index(own: &Properties, name: &'static str, default: f32) -> Result<f32> {
    match own.given.get(name) {
        Some(given) if let Data::Text(_) = given.data => own.choice(name, &INDICES),
        Some(given) if own.float_or(name, default)? <= 0.0 => Err(given.expected("above 0")),
        _ => own.float_or(name, default),
    }
}

/// The inner index over the outer one.
fn relative_index(own: &Properties, inner: f32) -> Result<f32> {
    Ok(index(own, "int_ior", inner)? / index(own, "ext_ior", AIR)?)
}

impl<'a> Reader<'a, '_, '_> {
    pub fn bsdf(&mut self, own: &Properties<'a>, depth: u32) -> Result<Look> {
        if let Some(known) = self.looks.get(&own.number) {
            return Ok(known.clone());
        }
        let look = if depth > 2 * MAX_NESTING { Err(nested_too_deep()) } else { self.wrapper(own, depth + 1) };
        let look = look.and_then(|look| self.close(own).map(|()| look)).map_err(|error| error.or_at(own.at()))?;
        self.looks.insert(own.number, look.clone());
        Ok(look)
    }

    /// The BSDFs that hold others, and then the rest.
    fn wrapper(&mut self, own: &Properties<'a>, depth: u32) -> Result<Look> {
        let mut inner = || own.nested("bsdf").iter().map(|inner| self.bsdf(inner, depth)).collect::<Result<Vec<_>>>();
        let wrong = |count: &str| Err(Error::new(format!("expected `{}` to hold {count}", own.kind())));
        match own.kind() {
            "twosided" => {
                own.given.skip("allow_transmission");
                match &inner()?[..] {
                    [both] => Ok(both.two_sided()),
                    [front, back] => front.backed_by(back, self.loading.world),
                    _ => wrong("one or two BSDFs"),
                }
            }
            "blendbsdf" => {
                let Ok(both) = inner()?.try_into() else { return wrong("two BSDFs") };
                Look::blend(both, self.number(own, "weight", 0.5)?, self.loading.world)
            }
            "mask" => self.bsdf(&own.need("bsdf")?, depth)?.cut(self.number(own, "opacity", 0.5)?),
            "bumpmap" | "bump" | "normalmap" => {
                own.given.skip("flip_invalid_normals use_shadowing_function");
                let [map] = own.plugins("texture")[..] else { return wrong("one texture") };
                let (map, base) = (self.paint_of(map, Use::Surface, 0)?, self.bsdf(&own.need("bsdf")?, depth)?);
                if own.kind() == "normalmap" {
                    return Ok(base.with_normals(map.texture));
                }
                Ok(base.bumped(grey(map, LUMINANCE)?.scaled(own.float_or("scale", 1.0)?)))
            }
            "null" => Ok(Look::invisible()),
            "dielectric" | "roughdielectric" | "thindielectric" => Look::new(self.glass(own)?),
            "difftrans" => Look::new(DiffuseSheet {
                reflectance: 0.0.into(),
                transmittance: self.share(own, "transmittance", 0.5)?,
            }),
            "principled" | "principledthin" => {
                let principled = self.principled(own)?;
                let is_opaque = !principled.thin && !principled.has_inside();
                Look::new(principled).map(|look| if is_opaque { look.one_sided() } else { look })
            }
            _ => self.opaque(own).map(|look| look.one_sided()),
        }
    }

    fn opaque(&mut self, own: &Properties<'a>) -> Result<Look> {
        match own.kind() {
            "diffuse" | "roughdiffuse" => {
                if own.kind() == "roughdiffuse" {
                    own.given.skip("alpha use_fast_approx");
                    self.warn(own.at(), "`diffuse` stands in for `roughdiffuse`");
                }
                let is_renamed = own.plugin.is_old && own.given.get("diffuse_reflectance").is_some();
                Look::new(Diffuse::new(self.share(own, if is_renamed { "diffuse_reflectance" } else { "reflectance" }, 0.5)?))
            }
            "conductor" | "roughconductor" => {
                let (index, microfacets) = (Some(self.metal_index(own)?.into()), self.microfacets(own)?);
                Look::new(Metal { index, microfacets, multiple_scattering: false, ..Metal::default() })
            }
            "plastic" | "roughplastic" => Look::new(Plastic {
                color: self.share(own, "diffuse_reflectance", 0.5)?,
                coat: self.coat(own, POLYPROPYLENE)?,
                saturates: own.flag("nonlinear", false)?,
            }),
            "coating" | "roughcoating" => self.coating(own),
            _ => Err(own.unknown(
                "diffuse conductor roughconductor dielectric roughdielectric thindielectric plastic roughplastic principled \
                 principledthin twosided blendbsdf mask bumpmap normalmap null",
                "measured measured_polarized polarizer retarder circular pplastic hair phong ward hk irawan mixturebsdf",
            )),
        }
    }

    fn microfacets(&mut self, own: &Properties<'a>) -> Result<Option<Microfacets>> {
        use FacetDistribution::{Beckmann, Ggx};
        if !own.kind().starts_with("rough") {
            return Ok(None);
        }
        own.given.skip("sample_visible");
        // Mitsuba 0.6 picks the Phong exponent that matches Beckmann's α.
        let distribution =
            own.choice("distribution", &[("beckmann", Beckmann), ("ggx", Ggx), ("phong", Beckmann), ("as", Beckmann)])?;
        let (alpha, alpha_across) = match ["alpha_u", "alpha_v"].map(|name| own.given.get(name).is_some()) {
            [true, true] => (self.number(own, "alpha_u", 0.1)?, Some(self.number(own, "alpha_v", 0.1)?)),
            [false, false] => (self.number(own, "alpha", 0.1)?, None),
            _ => return Err(Error::new("expected both `alpha_u` and `alpha_v`, or neither")),
        };
        Ok(Some(Microfacets { distribution, alpha, alpha_across, exponent: 1.0 }))
    }

    fn metal_index(&mut self, own: &Properties<'a>) -> Result<ComplexIndex> {
        let mut found = match own.text("material")? {
            None | Some("none") => ComplexIndex::default(),
            Some(name) => ComplexIndex::named(name).map_err(|error| error.or_at(own.at_name("material")))?,
        };
        let outer = if own.plugin.is_old { index(own, "ext_eta", 1.0)? } else { 1.0 };
        for (name, part) in [("eta", &mut found.eta), ("k", &mut found.k)] {
            let given = own.given.get(name).map(|_| self.paint(own, name, 0.0, Use::Index)).transpose()?;
            *part = given.as_ref().unwrap_or(part).scaled(1.0 / outer);
        }
        Ok(ComplexIndex { tint: self.share(own, "specular_reflectance", 1.0)?, ..found })
    }

    fn glass(&mut self, own: &Properties<'a>) -> Result<Glass> {
        Ok(Glass {
            ior: relative_index(own, BK7)?,
            reflection: self.share(own, "specular_reflectance", 1.0)?,
            tint: self.share(own, "specular_transmittance", 1.0)?,
            microfacets: self.microfacets(own)?,
            thin: own.kind() == "thindielectric",
            relative: true,
            multiple_scattering: false,
            ..Glass::default()
        })
    }

    fn coat(&mut self, own: &Properties<'a>, inner: f32) -> Result<Coat> {
        let (microfacets, tint) = (self.microfacets(own)?, self.share(own, "specular_reflectance", 1.0)?);
        Ok(Coat { ior: relative_index(own, inner)?, microfacets, tint, ..Coat::default() })
    }

    /// Mitsuba 0.6's varnish, over the two bases that have a counterpart.
    fn coating(&mut self, own: &Properties<'a>) -> Result<Look> {
        let fading = self.color(own, "sigma_a", 0.0, Use::Index)? * own.float_or("thickness", 1.0)?;
        // Refraction keeps the way in and out steep.
        let through = fading.map(|depth| (-2.4 * depth.max(0.0)).exp());
        let (base, coat) = (own.need("bsdf")?, Coat { most_bounces: Some(1), ..self.coat(own, BK7)? });
        self.warn(own.at(), format!("a coat whose colour is the same at every angle stands in for `{}`", own.kind()));
        let look = match base.kind() {
            "diffuse" => {
                let mut color = self.share(&base, "reflectance", 0.5)?;
                color.color *= through;
                Look::new(Plastic { color, coat, saturates: true })
            }
            "conductor" | "roughconductor" => {
                let mut index = self.metal_index(&base)?;
                index.tint.color *= through;
                Look::new(CoatedMetal { index: index.into(), microfacets: self.microfacets(&base)?, coat })
            }
            _ => Err(crate::formats::renderers::texts::unsupported(
                base.at(),
                "a coating on anything but `diffuse` or a conductor",
            )),
        };
        look.and_then(|look| self.close(&base).map(|()| look))
    }

    fn principled(&mut self, own: &Properties<'a>) -> Result<Principled> {
        let (thin, color) = (own.kind() == "principledthin", self.share(own, "base_color", 0.5)?);
        own.given.skip(
            "main_specular_sampling_rate clearcoat_sampling_rate diffuse_reflectance_sampling_rate \
             specular_reflectance_sampling_rate specular_transmittance_sampling_rate diffuse_transmittance_sampling_rate",
        );
        // `specular` is the reflectance head on, over 0.08.
        let specular = own.float("specular")?.map_or(1.5, |specular| 2.0 / (1.0 - (0.08 * specular).sqrt()) - 1.0);
        let (ior, passing) = (own.float_or("eta", specular)?, self.number(own, "diff_trans", 0.0)?.scaled(0.5));
        let mut number = |name, default| self.number(own, name, default).map(share);
        Ok(Principled {
            color,
            roughness: number("roughness", 0.5)?,
            anisotropy: number("anisotropic", 0.0)?,
            metallic: number("metallic", 0.0)?,
            transmission: number("spec_trans", 0.0)?,
            ior,
            specular_tint: number("spec_tint", 0.0)?,
            sheen: number("sheen", 0.0)?,
            sheen_tint: number("sheen_tint", 0.0)?,
            flatness: number("flatness", 0.0)?,
            clearcoat: number("clearcoat", 0.0)?,
            clearcoat_gloss: number("clearcoat_gloss", 0.0)?,
            thin,
            diffuse_transmission: share(passing),
        })
    }
}
