//! Removing noise with Intel's Open Image Denoise 2, which is loaded at run time so that building needs nothing.
//! Declarations and constants follow `oidn.h`.
#![allow(unsafe_code, reason = "Open Image Denoise is a C library, and cuts the error of 16 samples below that of 128")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::PathBuf;
use std::sync::OnceLock;

use libloading::Library;

use crate::diagnostic::{Error, Result};
use crate::image::Picture;

type Handle = *mut c_void;
type Name = *const c_char;
type Monitor = unsafe extern "C" fn(*const c_void, f64) -> bool;

const CPU_DEVICE: c_int = 1;
const THREE_FLOATS: c_int = 3;

const FILE_NAME: &str = if cfg!(windows) {
    "OpenImageDenoise.dll"
} else if cfg!(target_os = "macos") {
    "libOpenImageDenoise.2.dylib"
} else {
    "libOpenImageDenoise.so.2"
};

const HOW_TO_GET_IT: &str = "install Open Image Denoise 2, as with `conda install -c conda-forge openimagedenoise` or from \
     https://www.openimagedenoise.org, and set OIDN_DIR to the folder that it is in";

/// The filter's inputs, and the channels that they are made of.
const INPUTS: [(&CStr, [&str; 3]); 3] = [
    (c"color", ["R", "G", "B"]),
    (c"albedo", ["albedo.R", "albedo.G", "albedo.B"]),
    (c"normal", ["normal.X", "normal.Y", "normal.Z"]),
];

/// Open Image Denoise, ready for use.
#[derive(Debug)]
pub struct Denoiser {
    new_device: unsafe extern "C" fn(c_int) -> Handle,
    set_device_int: unsafe extern "C" fn(Handle, Name, c_int),
    set_device_bool: unsafe extern "C" fn(Handle, Name, bool),
    commit_device: unsafe extern "C" fn(Handle),
    device_error: unsafe extern "C" fn(Handle, *mut Name) -> c_int,
    release_device: unsafe extern "C" fn(Handle),
    new_filter: unsafe extern "C" fn(Handle, Name) -> Handle,
    set_image: unsafe extern "C" fn(Handle, Name, *mut c_void, c_int, usize, usize, usize, usize, usize),
    set_filter_bool: unsafe extern "C" fn(Handle, Name, bool),
    set_monitor: unsafe extern "C" fn(Handle, Monitor, *const c_void),
    commit_filter: unsafe extern "C" fn(Handle),
    execute_filter: unsafe extern "C" fn(Handle),
    release_filter: unsafe extern "C" fn(Handle),
}

type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// Tells the library whether to go on.
///
/// # Safety
/// `stop` must point to a live [`Stop`].
unsafe extern "C" fn may_go_on(stop: *const c_void, _done: f64) -> bool {
    // SAFETY: the caller's promise.
    let stop = unsafe { *stop.cast::<Stop>() };
    !stop()
}

impl Denoiser {
    /// Finds the library, once: in the folder that `OIDN_DIR` names or in its `lib` or `bin`, then on the system's path.
    ///
    /// # Errors
    /// If it is not there or does not run on this CPU. The error says how to get it.
    pub fn load() -> Result<&'static Self> {
        static LOADED: OnceLock<Result<Denoiser>> = OnceLock::new();
        let load = || {
            let denoiser = Self::open().map_err(|cause| {
                Error::new(format!("denoising needs Open Image Denoise, which cannot be loaded: {cause}"))
                    .help(HOW_TO_GET_IT)
            })?;
            denoiser.with_device(|_| ()).map(|()| denoiser)
        };
        LOADED.get_or_init(load).as_ref().map_err(Error::clone)
    }

    fn open() -> Result<Self, libloading::Error> {
        let folder = std::env::var_os("OIDN_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let mut paths =
            folder.iter().flat_map(|folder| ["lib", "lib64", "bin", ""].map(|part| folder.join(part).join(FILE_NAME)));
        let path = paths.find(|path| path.is_file()).unwrap_or(FILE_NAME.into());
        // SAFETY: the library's initialisers have no requirements, and each field's type repeats the declaration of its
        // function. The library is never unloaded, so the pointers stay valid.
        unsafe {
            let library: &Library = Box::leak(Box::new(Library::new(path)?));
            Ok(Self {
                new_device: *library.get(b"oidnNewDevice")?,
                set_device_int: *library.get(b"oidnSetDeviceInt")?,
                set_device_bool: *library.get(b"oidnSetDeviceBool")?,
                commit_device: *library.get(b"oidnCommitDevice")?,
                device_error: *library.get(b"oidnGetDeviceError")?,
                release_device: *library.get(b"oidnReleaseDevice")?,
                new_filter: *library.get(b"oidnNewFilter")?,
                set_image: *library.get(b"oidnSetSharedFilterImage")?,
                set_filter_bool: *library.get(b"oidnSetFilterBool")?,
                set_monitor: *library.get(b"oidnSetFilterProgressMonitorFunction")?,
                commit_filter: *library.get(b"oidnCommitFilter")?,
                execute_filter: *library.get(b"oidnExecuteFilter")?,
                release_filter: *library.get(b"oidnReleaseFilter")?,
            })
        }
    }

    /// Runs `work` with a device that has as many threads as rayon, and reports the first thing that went wrong on it.
    fn with_device(&self, work: impl FnOnce(Handle)) -> Result<()> {
        // SAFETY: the device is used only if there is one, and released last. Asking a null device for its error is how
        // to learn why there is none. The message is copied while the device lives.
        unsafe {
            let (device, mut message) = ((self.new_device)(CPU_DEVICE), std::ptr::null());
            if !device.is_null() {
                (self.set_device_int)(device, c"numThreads".as_ptr(), rayon::current_num_threads() as c_int);
                (self.set_device_bool)(device, c"setAffinity".as_ptr(), false);
                (self.commit_device)(device);
                work(device);
            }
            let failed = (self.device_error)(device, &mut message) != 0 || device.is_null();
            let reason = if message.is_null() { c"no reason given" } else { CStr::from_ptr(message) };
            let error = Error::new(format!("Open Image Denoise failed: {}", reason.to_string_lossy()));
            if !device.is_null() {
                (self.release_device)(device);
            }
            if failed { Err(error) } else { Ok(()) }
        }
    }

    /// Denoises the colour of a picture that has albedo and normal layers. It gives up as soon as `stop` returns true.
    ///
    /// # Errors
    /// If a layer is missing, the library fails, or it was stopped. The picture then stays as it was.
    pub fn denoise(&self, picture: &mut Picture, stop: &(dyn Fn() -> bool + Sync)) -> Result<()> {
        let [width, height] = picture.size.map(|side| side as usize);
        let interleaved = |names: [&str; 3]| {
            let [x, y, z] = names.map(|name| picture.channel(name).filter(|values| values.len() == width * height));
            Some(x?.iter().zip(y?).zip(z?).map(|((&x, &y), &z)| [x, y, z]).collect::<Vec<_>>())
        };
        let inputs: Option<Vec<_>> = INPUTS.iter().map(|&(name, parts)| Some((name, interleaved(parts)?))).collect();
        let mut images = inputs.ok_or_else(|| Error::new("denoising needs the albedo and normal layers"))?;
        images.push((c"output", vec![[0.0; 3]; width * height]));
        // SAFETY: each image holds `width * height` packed pixels, which strides of 0 describe. They and `stop` outlive
        // the filter, which has finished when `execute_filter` returns.
        self.with_device(|device| unsafe {
            let filter = (self.new_filter)(device, c"RT".as_ptr());
            if filter.is_null() {
                return;
            }
            for (name, pixels) in &mut images {
                (self.set_image)(
                    filter,
                    name.as_ptr(),
                    pixels.as_mut_ptr().cast(),
                    THREE_FLOATS,
                    width,
                    height,
                    0,
                    0,
                    0,
                );
            }
            (self.set_filter_bool)(filter, c"hdr".as_ptr(), true);
            (self.set_monitor)(filter, may_go_on, (&raw const stop).cast());
            (self.commit_filter)(filter);
            (self.execute_filter)(filter);
            (self.release_filter)(filter);
        })?;
        for (part, channel) in picture.channels[..3].iter_mut().enumerate() {
            channel.values = images[INPUTS.len()].1.iter().map(|pixel| pixel[part]).collect();
        }
        Ok(())
    }
}
