//! Shards.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut merge = raypack::session::Merge::default();
    (merge.shards, merge.outputs) = (vec![raypack_fuzz::write("1.exr", bytes)], vec![raypack_fuzz::scratch("out.exr")]);
    _ = merge.run(&Default::default(), |_| {});
});
