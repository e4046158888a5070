//! From a packet of hits to the points, BSDFs and media there, and to the rays that leave them.

use super::bsdf::Dispatch;
use super::{Bsdf8, Transport, emitters, stand_ins, surface_maps};
use crate::flat::FlatScene;
use crate::geometry::Plane8;
use crate::light::Incident8;
use crate::math::{Arrival8, Hit8, Ray8, Surface8, dot};
use crate::medium::Interior8;
use crate::settings::RenderSettings;
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, clamp, f32x8, splat, u32x8};

/// Where rays to a light end, as a share of the way, so that they do not hit what the light lies on.
const SHORT_OF_LIGHT: f32 = 1.0 - 1e-5;

/// Surfaces within this many rounding errors of a solid's are in contact with it, and rays leave it by as much.
pub(super) const CONTACT: f32 = 4.0;

crate::lanes! {
    /// What lies behind the surfaces that eight rays have hit, together with all that is in contact with them.
    pub(super) struct Boundary8 {
        pub beyond: Interior8,
        /// How much further off rays must start to be clear of all those surfaces.
        pub margin: f32x8,
        /// Where the ray would enter a solid and leave it at once, so that nothing bends it.
        pub is_flush: Mask8,
    }
}

/// The media around a packet of hits: see [`Media::within`](super::Media::within).
#[derive(Clone, Copy)]
pub struct Within<'a> {
    pub(super) interior: &'a Interior8,
    pub(super) boundary: Option<&'a Boundary8>,
}

/// Eight points at which paths meet surfaces.
pub struct Interaction8<'a> {
    /// The geometry, with normal and bump maps applied.
    pub surface: Surface8,
    /// The moment of each ray.
    pub time: f32x8,
    scene: &'a FlatScene,
    materials: Dispatch<'a>,
    /// The solids on the viewer's side and on the far one, in scenes that have any.
    sides: [Interior8; 2],
    /// The index on the far side over that on the viewer's, unless it is 1 in every lane.
    eta: Option<f32x8>,
    /// The materials' own [ratios of indices](crate::material::Material::relative_ior), or 0, in scenes that have any.
    relative_iors: Option<f32x8>,
    /// Whether to hide the facets of smooth meshes.
    mends: bool,
    /// Whether the shading normal decides on which side a ray starts. If not, a ray that it sends into its own face
    /// passes through that.
    leaves_by_shading: bool,
}

/// Makes one thread's interactions. It keeps the last, since their size is better not copied.
pub struct Shader<'a> {
    last: Interaction8<'a>,
    ambient_ior: f32,
    /// Whether surfaces get their texture coordinates and the like.
    pub(crate) maps: bool,
    /// On walls and floors, packet after packet hits the same triangles, and little needs working out again.
    last_hits: [u32x8; 2],
    last_planes: Option<Plane8>,
}

impl<'a> Shader<'a> {
    pub(crate) fn new(scene: &'a FlatScene, settings: &RenderSettings) -> Self {
        let mends = settings.mend_normals && (scene.geometry.meshes.smooth || scene.materials.tilt_normals());
        let last = Interaction8 {
            surface: Surface8::ZERO,
            time: splat(0.0),
            scene,
            materials: Dispatch::new(scene),
            sides: Lanes::ZERO,
            eta: None,
            relative_iors: None,
            mends,
            leaves_by_shading: mends || settings.ray_offset > 0.0,
        };
        Self {
            last,
            ambient_ior: settings.ambient_ior,
            maps: scene.is_mapped,
            last_hits: Lanes::ZERO,
            last_planes: None,
        }
    }

    /// Describes a packet with at least one hit, and prepares its BSDFs. Without `within`, the rays are taken to
    /// be in the open. `last_bounce` marks those that go no further.
    #[inline(always)]
    pub fn interact(
        &mut self,
        rays: &Ray8,
        hits: &Hit8,
        within: Option<Within>,
        last_bounce: Mask8,
    ) -> &Interaction8<'a> {
        self.interact_after(|| Arrival8::ZERO, (rays, hits), within, last_bounce)
    }

    /// As [`interact`](Self::interact), for paths of which more is known. `arrival` is asked only if something can use it.
    #[inline(always)]
    pub fn interact_after(
        &mut self,
        arrival: impl FnOnce() -> Arrival8,
        (rays, hits): (&Ray8, &Hit8),
        within: Option<Within>,
        last_bounce: Mask8,
    ) -> &Interaction8<'a> {
        let (scene, own) = (self.last.scene, &mut self.last);
        (own.time, own.surface.last_bounce) = (rays.time, last_bounce);
        let again = (hits.primitive.equals(self.last_hits[0]) & hits.instance.equals(self.last_hits[1])).all();
        if let Some(planes) = self.last_planes.as_ref().filter(|_| again) {
            planes.locate(rays, hits, &mut own.surface);
            own.surface.to_viewer = -rays.direction;
            own.find_sides(within, self.ambient_ior);
            own.materials.prepare(&own.surface);
            return own;
        }
        self.last_hits = [hits.primitive, hits.instance];
        self.last_planes = scene.geometry.describe(rays, hits, self.maps, &mut own.surface);
        let mut materials = scene.geometry.objects.field(own.surface.object, |object| object.material);
        if scene.materials.backs.is_used() {
            stand_ins::turn_to_backs(scene, &mut materials, &own.surface);
            // The next packet may see the same triangles from their other side.
            self.last_planes = None;
        }
        if self.maps {
            (own.surface.arrival, own.surface.unmapped_normal) = (arrival(), own.surface.normal);
        }
        let mut tilted = Mask8::NONE;
        if scene.materials.tilt_normals() {
            tilted = surface_maps::tilt_normals(scene, materials, &mut own.surface);
        }
        if scene.materials.blends.is_used() {
            tilted |= stand_ins::pick_from_blends(scene, &mut materials, &mut own.surface);
        }
        if scene.materials.relative_iors.is_used() {
            own.relative_iors = Some(scene.materials.relative_iors.gather(materials));
        }
        if own.mends {
            own.mend_normals(materials, tilted);
        }
        own.find_sides(within, self.ambient_ior);
        own.materials.bind(scene, materials, &own.surface);
        own
    }
}

impl Interaction8<'_> {
    #[inline(always)]
    fn mend_normals(&mut self, materials: u32x8, tilted: Mask8) {
        // The first type is the matte one, which has no mirror direction.
        let (lanes, mut is_clear) =
            (tilted & materials.ge(u32x8::splat(self.scene.materials.groups[0].1)), Mask8::NONE);
        if self.scene.solids.are_physical || self.scene.materials.panes.is_used() {
            is_clear = self.is_on_pane() | Mask8::splat(self.scene.solids.are_physical) & !self.is_hollow();
        }
        is_clear |= self.relative_iors.map_or(Mask8::NONE, |iors| iors.gt(0.0));
        if (lanes | is_clear).any() {
            surface_maps::keep_reflections_above(&mut self.surface, lanes | is_clear, is_clear);
        }
        surface_maps::show_true_side(&mut self.surface);
    }

    #[inline(always)]
    fn find_sides(&mut self, within: Option<Within>, ambient_ior: f32) {
        (self.surface.outer_ior, self.eta) = (splat(ambient_ior), None);
        if let Some(within) = within {
            self.find_sides_within(within, ambient_ior);
        }
        if let Some(iors) = self.relative_iors.filter(|iors| iors.gt(0.0).any()) {
            let eta = self.surface.outside().select(iors, splat(1.0) / iors);
            self.eta = Some(iors.gt(0.0).select(eta, self.eta.unwrap_or(splat(1.0))));
            self.surface.outer_ior.assign_where(iors.gt(0.0), &splat(1.0));
        }
    }

    fn find_sides_within(&mut self, Within { interior, boundary }: Within, ambient_ior: f32) {
        let (all, surface, zero) = (&self.scene.solids, &mut self.surface, u32x8::ZERO);
        let (solids, outside) = (all.of(surface.object), surface.outside());
        self.sides = match all.are_physical {
            true => [*interior, boundary.map_or(*interior, |boundary| boundary.beyond)],
            false => interior.sides_by_order(solids, outside),
        };
        // Dead lanes may hold anything.
        let [near, far] = self.sides.map(|side| surface.live.keep(side.top()));
        let (is_solid, [near_ior, far_ior]) =
            (!solids.equals(zero), [near, far].map(|side| all.ior(side, ambient_ior)));
        surface.outer_ior = (is_solid & !outside).select(far_ior, near_ior);
        let Some(boundary) = boundary else { return };
        let own = all.get(solids);
        surface.outer_ior = (is_solid & boundary.is_flush).select(own.ior, surface.outer_ior);
        surface.error =
            (is_solid | !near.equals(zero)).select(surface.error * CONTACT, surface.error) + boundary.margin;
        let across = own
            .is_physical
            .select(outside.select(own.ior / surface.outer_ior, surface.outer_ior / own.ior), splat(1.0));
        let eta = is_solid.select(across, far_ior / near_ior);
        self.eta = (surface.live & !eta.equals(1.0)).any().then_some(eta);
    }

    /// The scene that the points are in.
    pub fn scene(&self) -> &FlatScene {
        self.scene
    }

    /// The BSDFs, for a path that carries `transport`.
    #[inline(always)]
    pub fn bsdf(&self, transport: Transport) -> Bsdf8<'_> {
        Bsdf8 { materials: &self.materials, surface: &self.surface, eta: self.eta.as_ref(), transport }
    }

    /// The radiance that the points give off towards the viewer; `None` if none of them is on an emitter.
    #[inline(always)]
    pub fn emission(&self) -> Option<Vec3x8> {
        emitters::emission(self.scene, &self.surface)
    }

    /// The solids that rays towards `direction` start in.
    #[inline(always)]
    pub fn interior_towards(&self, direction: Vec3x8) -> Interior8 {
        self.surface.is_beyond(direction).select(self.sides[1], self.sides[0])
    }

    /// The solid whose medium those rays are in.
    #[inline(always)]
    pub(crate) fn solid_towards(&self, direction: Vec3x8) -> u32x8 {
        self.surface.is_beyond(direction).select(self.sides[1].top(), self.sides[0].top())
    }

    /// The lanes whose transmitted delta lobe goes straight on, as shadow rays do.
    #[inline(always)]
    pub fn is_on_pane(&self) -> Mask8 {
        let (objects, panes) = (&self.scene.geometry.objects, &self.scene.materials.panes);
        if panes.is_used() { panes.gather(objects.field(self.surface.object, |own| own.material)) } else { Mask8::NONE }
    }

    /// The lanes whose surface bounds no solid.
    #[inline(always)]
    pub(crate) fn is_hollow(&self) -> Mask8 {
        let solids = &self.scene.solids;
        if solids.is_empty() { Mask8::ALL } else { solids.of(self.surface.object).equals(u32x8::ZERO) }
    }

    /// Where rays towards `direction` start, at least `margin` further off the surface than rounding requires.
    #[inline(always)]
    pub(crate) fn departure(&self, direction: Vec3x8, margin: f32x8) -> Vec3x8 {
        let surface = &self.surface;
        let normal = if self.leaves_by_shading { surface.normal } else { surface.face_normal };
        let start = surface.departure_by(normal, direction, margin);
        if !self.mends {
            return start;
        }
        // Only rays that graze a facet are lifted to the smooth surface, so that contact shadows stay where they are.
        let grazing = clamp(splat(1.5) - dot(surface.face_normal, direction) * 3.0, 0.0, 1.0);
        start + surface.bulge * (surface.outside() & dot(surface.normal, direction).gt(0.0)).keep(grazing)
    }

    /// The points to sample lights from: just off the surface, so that an emissive shape can light its own inside.
    #[inline(always)]
    pub fn lit_points(&self) -> Vec3x8 {
        let surface = &self.surface;
        match self.scene.lights.emissions.is_empty() {
            true => surface.position,
            false => surface.departure_by(surface.face_normal, surface.to_viewer, splat(0.0)),
        }
    }

    /// Rays that go on along `direction`, and do not hit the same point again.
    #[inline(always)]
    pub fn spawn_rays(&self, direction: Vec3x8, live: Mask8) -> Ray8 {
        Ray8 { time: self.time, live, ..Ray8::new(self.departure(direction, splat(0.0)), direction) }
    }

    /// Rays from these points to samples of lights.
    #[inline(always)]
    pub fn shadow_rays(&self, incident: &Incident8, live: Mask8) -> Ray8 {
        self.shadow_rays_from(self.departure(incident.direction, splat(0.0)), incident, live)
    }

    #[inline(always)]
    pub(crate) fn shadow_rays_from(&self, origin: Vec3x8, incident: &Incident8, live: Mask8) -> Ray8 {
        let endless = incident.distance.equals(f32::INFINITY);
        let (direction, t_max) =
            endless.select((incident.direction, incident.distance), (incident.source - origin, splat(SHORT_OF_LIGHT)));
        Ray8 { origin, direction, t_max, time: self.time, live }
    }
}
