//! Checkpoints, and the records in images.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scene = raypack_fuzz::write("a.toml", "entity = [{ perspective = {} }, { sky = {} }]");
    let mut request = raypack_fuzz::request();
    request.skip_existing = true;
    (request.checkpoint, request.output) =
        (Some(raypack_fuzz::write("sums", bytes)), Some(raypack_fuzz::write("out.png", bytes)));
    let session = raypack::session::Session::open(Default::default(), scene, request);
    _ = session.and_then(|mut session| session.render(&Default::default(), |_| {}));
});
