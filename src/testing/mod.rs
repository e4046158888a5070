//! Checks that a material, shape, light or environment keeps its trait's promises. The built-in types are held to the
//! same ones.
//!
//! ```
//! use raypack::prelude::*;
//! use raypack::testing::{MaterialTest, check_environment, check_light, check_shape};
//!
//! let test = MaterialTest::new(Metal { multiple_scattering: false, ..Metal::new(1.0, 0.5) });
//! test.chi_square()?;
//! test.furnace(0.8..=1.0)?;
//! test.reciprocity()?;
//!
//! // Without multiple scattering, rough metal loses some light.
//! let fault = test.furnace(0.98..=1.02).unwrap_err();
//! assert!(fault.message().contains("the albedo is"));
//!
//! check_shape(&Sphere::default())?;
//! check_light(&PointLight::default())?;
//! check_environment(&Sky::default())?;
//! # Ok::<(), raypack::Error>(())
//! ```
//!
//! A check returns the first fault that it finds, with the parameters and the input that show it. A panic in the type
//! under test becomes such an error too, in builds that unwind. Random numbers are seeded, so verdicts repeat.

mod chi_square;
mod environment;
mod independence;
mod light;
mod material;
mod random;
mod shape;
mod shape_probe;
mod specimen;
mod verdict;

pub use environment::check_environment;
pub use light::check_light;
pub use material::MaterialTest;
pub use shape::{check_open_shape, check_shape};
