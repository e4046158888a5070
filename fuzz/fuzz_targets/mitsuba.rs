//! Mitsuba scenes.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raypack_fuzz::render("a.xml", bytes));
