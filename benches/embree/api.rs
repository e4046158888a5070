//! The few calls of Embree 4 that the race needs, loaded at run time. Layouts and constants follow `rtcore.h`.
#![allow(unsafe_code, reason = "Embree is a C library")]

use std::ffi::{CString, c_char, c_void};
use std::path::Path;

use libloading::Library;
use raypack::math::{Ray8, Vec3, lane3};
use raypack::simd::f32x8;

type Handle = *mut c_void;

/// Words per lane of a ray with its hit: 12 for the ray, 9 for the hit, and padding.
const FIELDS: usize = 24;
const T_FAR: usize = 8;
const HIT_U: usize = 15;
const PRIMITIVE: usize = 17;
const GEOMETRY: usize = 18;

#[derive(Clone, Copy, Debug)]
pub enum Quality {
    Medium = 1,
    High = 2,
}

/// One way of calling Embree.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub width: usize,
    pub coherent: bool,
    pub any_hit: bool,
}

#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    /// The context, two callbacks, and a field that only some builds have.
    unused: [usize; 4],
}

pub struct Embree {
    library: Library,
    device: Handle,
}

/// Calls a function of the library, given its argument and result types.
macro_rules! call {
    ($embree:expr, $name:literal($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {
        // SAFETY: each use repeats the declaration in `rtcore.h`, and passes live handles.
        unsafe { $embree.library.get::<unsafe extern "C" fn($($type),*) $(-> $result)?>($name.as_bytes()).expect($name)($($argument),*) }
    };
}

impl Embree {
    pub fn open(folder: &Path, threads: usize) -> Result<Self, libloading::Error> {
        let name = folder.join("lib").join(libloading::library_filename("embree4"));
        // SAFETY: Embree's initialisers have no requirements.
        let mut embree = Self { library: unsafe { Library::new(name) }?, device: std::ptr::null_mut() };
        let settings = CString::new(format!("threads={threads}")).unwrap();
        embree.device = call!(embree, "rtcNewDevice"(settings.as_ptr() => *const c_char) -> Handle);
        assert!(!embree.device.is_null(), "Embree did not start");
        Ok(embree)
    }

    /// Copies a mesh in. Nothing is built until [`Scene::commit`].
    pub fn scene(&self, vertices: &[Vec3], triangles: &[[u32; 3]], quality: Quality) -> Scene<'_> {
        let scene = call!(self, "rtcNewScene"(self.device => Handle) -> Handle);
        let mesh = call!(self, "rtcNewGeometry"(self.device => Handle, 0 => u32) -> Handle);
        let buffer = |kind: u32, format: u32, count: usize| call!(self, "rtcSetNewGeometryBuffer"(mesh => Handle, kind => u32, 0 => u32, format => u32, 12 => usize, count => usize) -> Handle);
        let (index_buffer, vertex_buffer) = (buffer(0, 0x5003, triangles.len()), buffer(1, 0x9003, vertices.len()));
        // SAFETY: each buffer was just made for this many items of 12 bytes.
        unsafe {
            index_buffer.cast::<[u32; 3]>().copy_from(triangles.as_ptr(), triangles.len());
            vertex_buffer.cast::<Vec3>().copy_from(vertices.as_ptr(), vertices.len());
        }
        call!(self, "rtcSetSceneBuildQuality"(scene => Handle, quality as u32 => u32));
        call!(self, "rtcSetGeometryBuildQuality"(mesh => Handle, quality as u32 => u32));
        call!(self, "rtcCommitGeometry"(mesh => Handle));
        call!(self, "rtcAttachGeometry"(scene => Handle, mesh => Handle) -> u32);
        call!(self, "rtcReleaseGeometry"(mesh => Handle));
        Scene { embree: self, handle: scene }
    }
}

pub struct Scene<'a> {
    embree: &'a Embree,
    handle: Handle,
}

impl Drop for Scene<'_> {
    fn drop(&mut self) {
        call!(self.embree, "rtcReleaseScene"(self.handle => Handle));
    }
}

/// Rays in Embree's layout, `width` to a group. Each group is its fields and then its valid mask.
#[derive(Default)]
pub struct Rays {
    lines: Vec<Line>,
    width: usize,
    groups: usize,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([f32x8; 2]);

impl Rays {
    fn stride(&self) -> usize {
        FIELDS * self.width
    }

    pub fn fill(&mut self, packets: &[Ray8], width: usize) {
        (self.width, self.groups) = (width, (8 * packets.len()).div_ceil(width));
        let stride = self.stride();
        self.lines.clear();
        self.lines.resize((self.groups * stride).div_ceil(16), bytemuck::Zeroable::zeroed());
        let words: &mut [u32] = bytemuck::cast_slice_mut(&mut self.lines);
        for (packet, rays) in packets.iter().enumerate() {
            for lane in rays.live.lanes() {
                let (ray, origin, way) = (8 * packet + lane, lane3(&rays.origin, lane), lane3(&rays.direction, lane));
                let mut set = |field: usize, bits| words[ray / width * stride + field * width + ray % width] = bits;
                let numbers =
                    [origin.x, origin.y, origin.z, 0.0, way.x, way.y, way.z, 0.0, rays.t_max.to_array()[lane]];
                numbers.into_iter().enumerate().for_each(|(field, number)| set(field, number.to_bits()));
                [T_FAR + 1, PRIMITIVE, GEOMETRY, FIELDS - 1].into_iter().for_each(|field| set(field, u32::MAX));
            }
        }
    }

    fn word(&self, ray: usize, field: usize) -> u32 {
        bytemuck::cast_slice::<_, u32>(&self.lines)
            [ray / self.width * self.stride() + field * self.width + ray % self.width]
    }

    pub fn blocked(&self, ray: usize) -> bool {
        f32::from_bits(self.word(ray, T_FAR)) < 0.0
    }

    /// The primitive, then the distance and both barycentrics.
    pub fn hit(&self, ray: usize) -> Option<(u32, [f32; 3])> {
        let numbers = [T_FAR, HIT_U, HIT_U + 1].map(|field| f32::from_bits(self.word(ray, field)));
        (self.word(ray, GEOMETRY) != u32::MAX).then(|| (self.word(ray, PRIMITIVE), numbers))
    }
}

/// Runs `work` with denormals flushed to zero, as Embree's manual asks.
fn flushing_denormals(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    let set = |state: u32| {
        // SAFETY: only Embree's code runs while the state differs from the default.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &state, options(nostack, readonly)) }
    };
    #[cfg(not(target_arch = "x86_64"))]
    let set = |_: u32| ();
    set(0x9fc0);
    work();
    set(0x1f80);
}

impl Scene<'_> {
    pub fn commit(&self) {
        call!(self.embree, "rtcCommitScene"(self.handle => Handle));
    }

    /// Looks the function up once, and returns a closure that traces with it.
    pub fn tracer(&self, Call { width, coherent, any_hit }: Call) -> impl Fn(&mut Rays) {
        type One = unsafe extern "C" fn(Handle, *mut u32, *const Arguments);
        type Several = unsafe extern "C" fn(*const u32, Handle, *mut u32, *const Arguments);
        let name = format!("{}{width}", if any_hit { "rtcOccluded" } else { "rtcIntersect" });
        // SAFETY: the name has the first type if the width is 1 and the second otherwise, and only that one is called.
        let (one, several) = unsafe {
            let library = &self.embree.library;
            (*library.get::<One>(name.as_bytes()).unwrap(), *library.get::<Several>(name.as_bytes()).unwrap())
        };
        let arguments = Arguments { flags: u32::from(coherent) << 16, features: 1 << 1, unused: [0; 4] };
        move |rays| {
            assert_eq!(rays.width, width);
            let (stride, groups) = (rays.stride(), rays.groups);
            let groups = bytemuck::cast_slice_mut::<_, u32>(&mut rays.lines).chunks_exact_mut(stride).take(groups);
            flushing_denormals(|| {
                for group in groups.filter(|group| group[stride - width..].iter().any(|&valid| valid != 0)) {
                    let (fields, valid) = group.split_at_mut(stride - width);
                    // SAFETY: `fill` laid the group out for this width, aligned to its size.
                    unsafe {
                        if width == 1 {
                            one(self.handle, fields.as_mut_ptr(), &arguments);
                        } else {
                            several(valid.as_ptr(), self.handle, fields.as_mut_ptr(), &arguments);
                        }
                    }
                }
            });
        }
    }
}
