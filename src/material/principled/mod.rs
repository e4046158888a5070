//! Disney's BSDF (Burley, "Physically Based Shading at Disney", 2012, and "Extending the Disney BRDF to a BSDF with
//! Integrated Subsurface Scattering", 2015).

mod bsdf;
mod parameters;
mod varnish;

pub use parameters::Principled;
