//! The one place that follows which medium each ray is in: where it starts, and what it crosses.

use super::crossings::{Crossings, Layers};
use super::filter::{HitFilter, of_rays};
use super::interaction::{Boundary8, CONTACT, Within};
use super::{RayKind, Tracer};
use crate::flat::FlatScene;
use crate::math::{Aabb, Hit8, Ray8, Surface8, Vec3, dot, lane3, splat3, to_axes};
use crate::medium::Interior8;
use crate::query::{Candidates8, Schedule};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, greatest, least, splat, u32x8};

/// The most surfaces of outranked solids that a ray passes between two bounces.
const MOST_HIDDEN: usize = 64;

/// One thread's buffers. In scenes without solids it does nothing.
#[derive(Default)]
pub struct Media {
    /// One for each packet of the last [`resolve`](Self::resolve).
    boundaries: Vec<Boundary8>,
    /// Space in which no ray starts in a solid.
    open_air: Option<Aabb>,
    contacts: Vec<Contact>,
    probes: Vec<Ray8>,
    crossings: Crossings,
    blocked: Vec<Mask8>,
    further: Vec<Hit8>,
    surface: Option<Box<Surface8>>,
}

/// A packet that has hit the surfaces of solids.
struct Contact {
    packet: usize,
    /// What it has hit, and where it goes in.
    solids: u32x8,
    enters: Mask8,
    /// What it meets there, once all the surfaces in contact are known.
    meeting: Option<Meeting>,
}

struct Meeting {
    /// The surface to shade.
    hits: Hit8,
    boundary: Boundary8,
    /// Where there is none, since the ray is in a solid that takes precedence.
    is_hidden: Mask8,
}

/// Which way the hits of `rays` go through their solids: `(solids, entering)`.
fn crossed(scene: &FlatScene, rays: &Ray8, hits: &Hit8, surface: &mut Surface8) -> (u32x8, Mask8) {
    scene.geometry.describe(rays, hits, false, surface);
    (hits.found().keep(scene.solids.of(surface.object)), dot(surface.face_normal, rays.direction).le(0.0))
}

/// The candidates that no other repeats: a ray through an edge is offered both triangles.
fn distinct(scene: &FlatScene, candidates: &Candidates8) -> Mask8 {
    !candidates.repeated | scene.geometry.on_shapes(&candidates.hit, candidates.live)
}

impl Media {
    /// Finds the solids that each packet of camera rays starts in. Leaves `interiors` empty if the scene has none.
    pub fn start(&mut self, tracer: &Tracer, rays: &[Ray8], interiors: &mut Vec<Interior8>) {
        let scene = tracer.scene;
        interiors.clear();
        interiors.resize(if scene.solids.is_empty() { 0 } else { rays.len() }, Interior8::ZERO);
        if !scene.solids.are_physical || self.is_in_the_open(scene, rays) {
            return;
        }
        // A pinhole's packets all start alike, and one probe serves them.
        let alike = |a: &Ray8, b: &Ray8| (a.origin, a.time) == (b.origin, b.time);
        // It goes up, to meet a pool's surface even if that is all there is of its water, and misses every axis.
        let up = splat3(Vec3::new(0.11, 1.0, 0.07).normalized());
        self.probes.clear();
        self.probes.extend(rays.chunk_by(alike).map(|run| Ray8 { time: run[0].time, ..Ray8::new(run[0].origin, up) }));
        let filter = HitFilter::new(scene, &self.probes, RayKind::Camera.bit());
        let mut gatherer = self.crossings.gather(filter, true, |candidates, objects| {
            [Mask8::ALL, distinct(scene, candidates) & !scene.solids.of(objects).equals(u32x8::ZERO)]
        });
        scene.any_hits(&self.probes, &mut self.blocked, Schedule::Batch, Some(&mut gatherer));

        let (surface, mut found) =
            (self.surface.get_or_insert(Box::new(Lanes::ZERO)), self.crossings.by_packet().peekable());
        let mut unset = &mut interiors[..];
        for ((number, run), probe) in rays.chunk_by(alike).enumerate().zip(&self.probes) {
            let mut interior = Interior8::ZERO;
            // Coming back from afar, a ray enters where the probe left.
            for hits in found.next_if(|next| next.0 == number).into_iter().flat_map(|(_, layers)| layers.rev()) {
                let (solids, entering) = crossed(scene, probe, &hits, surface);
                let holds = |lane: &usize| {
                    scene.solids.reaches[solids.as_array_ref()[*lane] as usize].contains(lane3(&probe.origin, *lane))
                };
                let counted = Mask8::from_bits(hits.found().lanes().filter(holds).map(|lane| 1 << lane).sum());
                interior.cross(counted.keep(solids), !entering, &scene.solids);
            }
            unset.split_off_mut(..run.len()).into_iter().for_each(|own| own.fill(interior));
        }
    }

    fn is_in_the_open(&mut self, scene: &FlatScene, rays: &[Ray8]) -> bool {
        let widen = |[low, high]: [Vec3x8; 2], own: &Ray8| {
            [low.min_by_component(own.origin), high.max_by_component(own.origin)]
        };
        let [low, high] = rays.iter().fold([Aabb::EMPTY.min, Aabb::EMPTY.max].map(splat3), widen);
        let origins = Aabb { min: to_axes(low).map(least).into(), max: to_axes(high).map(greatest).into() };
        let grown = self.open_air.map_or(origins, |known| known.union(origins));
        let is_open = self.open_air == Some(grown) || !scene.solids.reaches.iter().any(|reach| reach.overlaps(&grown));
        self.open_air = is_open.then_some(grown);
        is_open
    }

    /// Turns the nearest hits into what rays really meet. Surfaces that touch become one interface, an opaque one shows
    /// in place of a solid's that lies on it, and the surfaces of outranked solids only change `interiors`.
    pub fn resolve(
        &mut self,
        tracer: &mut Tracer,
        kind: RayKind,
        rays: &[Ray8],
        interiors: &mut [Interior8],
        hits: &mut [Hit8],
    ) {
        let scene = tracer.scene;
        self.boundaries.clear();
        if !scene.solids.are_physical {
            return;
        }
        self.boundaries.extend(interiors.iter().map(|&beyond| Boundary8 { beyond, ..Lanes::ZERO }));
        let mut open: Vec<_> = hits.iter().map(Hit8::found).enumerate().collect();
        for _ in 0..MOST_HIDDEN {
            self.find_contacts(scene, rays, hits, &open);
            self.meet(scene, kind, interiors, hits);
            open.clear();
            let mut onward = Vec::new();
            for (Contact { packet, solids, enters, meeting }, probe) in self.contacts.drain(..).zip(&self.probes) {
                let Meeting { hits: shown, boundary, is_hidden } = meeting.unwrap_or_else(|| {
                    let mut beyond = interiors[packet];
                    beyond.cross(solids, enters, &scene.solids);
                    let is_hidden = scene.solids.are_hidden(solids, interiors[packet].top());
                    Meeting { hits: hits[packet], boundary: Boundary8 { beyond, ..Lanes::ZERO }, is_hidden }
                });
                hits[packet].assign_where(probe.live, &shown);
                self.boundaries[packet].assign_where(probe.live, &boundary);
                let live = probe.live & is_hidden;
                if live.any() {
                    interiors[packet].assign_where(live, &boundary.beyond);
                    onward.push(Ray8 { origin: probe.at(probe.t_max), live, ..rays[packet] });
                    open.push((packet, live));
                }
            }
            if open.is_empty() {
                break;
            }
            tracer.trace(kind, &onward, &mut self.further);
            for ((packet, lanes), further) in open.iter_mut().zip(&self.further) {
                let t = hits[*packet].t + further.t;
                hits[*packet].assign_where(*lanes, &Hit8 { t, ..*further });
                *lanes &= further.found();
            }
        }
    }

    /// Makes a short probe through each of the `open` hits that is on a solid, from where a reflected ray would start to
    /// where a refracted one would.
    fn find_contacts(&mut self, scene: &FlatScene, rays: &[Ray8], hits: &[Hit8], open: &[(usize, Mask8)]) {
        let surface = self.surface.get_or_insert(Box::new(Lanes::ZERO));
        self.probes.clear();
        for &(packet, lanes) in open.iter().filter(|(_, lanes)| lanes.any()) {
            let live = lanes & !scene.solids.of(scene.geometry.objects_hit(&hits[packet], lanes)).equals(u32x8::ZERO);
            if live.any() {
                let (solids, enters) = crossed(scene, &rays[packet], &hits[packet], surface);
                let (direction, reach) =
                    (enters.select(-surface.face_normal, surface.face_normal), surface.error * CONTACT);
                let origin = surface.position - direction * reach;
                self.probes.push(Ray8 { origin, direction, t_max: reach * 2.0, time: rays[packet].time, live });
                self.contacts.push(Contact { packet, solids: live.keep(solids), enters, meeting: None });
            }
        }
    }

    /// Traces the probes, and works out the meetings of those that find other surfaces.
    fn meet(&mut self, scene: &FlatScene, kind: RayKind, interiors: &[Interior8], hits: &[Hit8]) {
        let own = |field: fn(&Hit8) -> u32x8, rays| of_rays(rays, |probe| field(&hits[self.contacts[probe].packet]));
        let mut gatherer = self.crossings.gather(HitFilter::new(scene, &self.probes, kind.bit()), false, |found, _| {
            let is_known = found.hit.primitive.equals(own(|hits| hits.primitive, found.ray))
                & found.hit.instance.equals(own(|hits| hits.instance, found.ray));
            [Mask8::ALL, !is_known & distinct(scene, found)]
        });
        scene.any_hits(&self.probes, &mut self.blocked, Schedule::Batch, Some(&mut gatherer));
        let surface = self.surface.get_or_insert(Box::new(Lanes::ZERO));
        for (probe, layers) in self.crossings.by_packet() {
            let contact = &mut self.contacts[probe];
            let arrival = (&interiors[contact.packet], &hits[contact.packet]);
            contact.meeting = Some(contact.meet(scene, arrival, (&self.probes[probe], layers), surface));
        }
    }

    /// What [`Shader::interact`](super::Shader::interact) needs to know of a packet that has been resolved.
    #[inline(always)]
    pub fn within<'a>(&'a self, interiors: &'a [Interior8], packet: usize) -> Option<Within<'a>> {
        Some(Within { interior: interiors.get(packet)?, boundary: self.boundaries.get(packet) })
    }

    /// The share of light that survives the way along `rays` to their hits; `None` if it is all of it.
    #[inline(always)]
    pub fn transmittance(scene: &FlatScene, interior: &Interior8, rays: &Ray8, hits: &Hit8) -> Option<Vec3x8> {
        // The courses let a ray that hits nothing keep its light.
        let lanes = if scene.solids.are_physical { rays.live } else { hits.found() };
        scene.solids.transmittance(interior.top(), lanes, hits.t)
    }
}

impl Contact {
    /// Takes all the surfaces that the `probe` crosses as one interface.
    fn meet(
        &self,
        scene: &FlatScene,
        (near, first): (&Interior8, &Hit8),
        (probe, layers): (&Ray8, Layers),
        surface: &mut Surface8,
    ) -> Meeting {
        const OPAQUE: u32x8 = u32x8::new([i32::MAX as u32; 8]);
        let (all, top) = (&scene.solids, near.top());
        // An opaque surface shows first, then that of the solid which takes precedence, and a hidden one never.
        let claim =
            |solids: u32x8| solids.equals(u32x8::ZERO).select(OPAQUE, (!all.are_hidden(solids, top)).keep(solids));
        let (mut shown, mut best, mut moved) = (*first, claim(self.solids), Mask8::NONE);
        let mut crossings = vec![(self.solids, self.enters)];
        for hits in layers {
            let (solids, enters) = crossed(scene, probe, &hits, surface);
            // A neighbouring triangle of a surface that is already known is not another one.
            let same = |own: &(u32x8, Mask8)| own.0.equals(solids) & !solids.equals(u32x8::ZERO) & !(own.1 ^ enters);
            let is_new = crossings.iter().fold(hits.found(), |is_new, own| is_new & !same(own));
            let wins = is_new & claim(solids).gt(best);
            shown.assign_where(wins, &Hit8 { t: first.t, ..hits });
            (best, moved) = (wins.select(claim(solids), best), moved | wins);
            crossings.push((is_new.keep(solids), enters));
        }
        // Entering comes first, so that the two sides of a sheet with no thickness cancel.
        let (mut beyond, mut entered) = (*near, Mask8::NONE);
        for &(solids, enters) in &crossings {
            beyond.cross(enters.keep(solids), enters, all);
            entered |= enters & !solids.equals(u32x8::ZERO);
        }
        let inmost = beyond.top();
        crossings.iter().for_each(|&(solids, enters)| beyond.cross((!enters).keep(solids), enters, all));
        let is_flush = entered & beyond.top().equals(top) & !inmost.equals(top);
        let margin: f32x8 = moved.select(probe.t_max, splat(0.0));
        Meeting { hits: shown, boundary: Boundary8 { beyond, margin, is_flush }, is_hidden: best.equals(u32x8::ZERO) }
    }
}
