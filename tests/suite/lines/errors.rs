//! Bad files get their line and their cause.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn refusal(text: impl AsRef<[u8]>) -> raypack::Error {
    load(text).err().expect("the scene should be refused")
}

#[test]
fn a_bad_line_is_named_with_its_column_and_cause() {
    for (line, column, cause) in [
        ("sphere 0 0 0", 1, "expected 4 numbers"),
        ("  eye 0 0 0 1", 3, "expected 3 numbers"),
        ("mtlcolor 1 1 1 1", 1, "3, 10, 12, 13 or 14 numbers"),
        ("mtlcolor 1 1 1 x 1 1 0 0 0 1", 16, "found `x`"),
        ("sphere 0 zero 0 1", 10, "found `zero`"),
        ("sphere 0 0 0 1 sphere 1 1 1 1", 16, "the end of the line"),
        ("sphere 0 0 0 1 nan", 16, "finite"),
        ("v 0 nan 0", 5, "finite"),
        ("v 0 -inf 0", 5, "finite"),
        ("v 0 1e999 0", 5, "finite"),
        ("v 0 0,5 0", 5, "found `0,5`"),
        ("f 0 1 2", 3, "counted from 1"),
        ("f 1 2 5", 7, "the file has 4"),
        ("f 1 2 4294967297", 7, "the file has 4"),
        ("f -5 1 2", 3, "only 4"),
        ("f 1//1 2//2 3//1", 8, "no `vn` number 2"),
        ("f 1//1 2//1 3", 13, "same form"),
        ("f 1 2", 6, "a corner"),
        ("spher 0 0 0 1", 1, "did you mean `sphere`"),
        ("sphere\u{a0}0\u{a0}0\u{a0}0\u{a0}1", 1, "did you mean `sphere`"),
        ("0.5 1.5", 1, "expected a keyword"),
        ("imsize 65536 65536", 1, "limit of 65535"),
        ("imsize 1e30 1", 1, "limit of 65535"),
        ("imsize 100 -1", 12, "1 or more"),
        ("bounces 1e9", 1, "limit of 1024"),
        ("hfov 180", 6, "below 180"),
        ("viewdir 0 0 0", 9, "not zero"),
        ("updir 0 0.2 2", 1, "not parallel"),
        ("light 0 0 0 0 1", 7, "not zero"),
        ("attlight 0 0 0 1 1 0 0 0", 20, "not all 0"),
        ("ellipsoid 0 0 0 1 0 1", 17, "above 0"),
        ("mtlcolor 1 1 1 1 1 1 0 0 0 1 1 -2", 32, "0 or more"),
        ("projection fisheye", 1, "projection parallel"),
        ("obj", 4, "a file name"),
    ] {
        let error = refusal(format!("{SAMPLE}{line}\n"));
        assert_eq!(error.position(), Some((SAMPLE.lines().count() + 1, column)), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn what_is_missing_is_named() {
    for (keyword, cause) in [
        ("eye", "`eye x y z`"),
        ("viewdir", "`viewdir x y z`"),
        ("updir", "`updir x y z`"),
        ("hfov", "`vfov degrees`"),
        ("imsize", "`imsize width height`"),
        ("mtlcolor", "`mtlcolor` line before the first shape"),
    ] {
        let error = refusal(SAMPLE.replace(keyword, "#"));
        assert!(error.message().contains(cause) && error.position().is_some(), "{error}");
    }
}

#[test]
fn the_first_fault_is_reported_however_long_the_file() {
    let filler = "v 0.123456 0.123456 0.123456\n".repeat(6000);
    let error = refusal(format!("{SAMPLE}{filler}spher 0 0 0 1\nv 1\n{filler}v 2\n"));
    assert_eq!(error.position(), Some((SAMPLE.lines().count() + 6001, 1)));
}

#[test]
fn a_file_cut_off_within_a_statement_is_refused() {
    for last in ["sphere 1 2 3 4", "light 1 2 3 1 1", "f 1//1 2//1 3//1", "v -1 2e1 3", "mtlcolor 1 1 1"] {
        for length in 1..last.len() {
            let error = refusal(format!("{SAMPLE}{}", &last[..length]));
            assert_eq!(error.position().map(|(line, _)| line), Some(SAMPLE.lines().count() + 1), "{error}");
        }
    }
}

#[test]
fn other_files_are_not_taken_for_scenes() {
    let prose = "light travels in straight lines,\neye to eye.\nsphere of influence\n";
    let notes = "Shopping\nmilk\neggs\nlight 2 bulbs\nbread\n";
    for text in [prose.as_bytes(), notes.as_bytes(), b"P3 1 1 255\n0 0 0\n", b"\x89PNG\r\n\x1a\n\0\0", b"# only this\n"]
    {
        assert_eq!(refusal(text).message(), "this is not a scene file");
    }
}

#[test]
fn endless_junk_is_refused_with_the_limit() {
    let junk: String = (0..1001).map(|number| format!("junk{number}\nv 0 0 0\n")).collect();
    assert!(refusal(format!("{SAMPLE}{junk}")).to_string().contains("limit of 1000"));
}

const SPLINTERS: [&str; 12] = ["", "\n", "\r", " ", "/", "#", "-", "0", "3e38", "1e-45", "é", "\nf -1 -2 -3 -4\n"];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn damaged_files_load_or_name_a_line(
        edits in prop::collection::vec((0..SAMPLE.len(), 0..6_usize, 0..SPLINTERS.len()), 1..4),
        length in SAMPLE.len() / 2..2 * SAMPLE.len(),
    ) {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        for (at, removed, splinter) in edits {
            bytes.splice(at.min(bytes.len())..(at + removed).min(bytes.len()), SPLINTERS[splinter].bytes());
        }
        bytes.truncate(length);
        match load(&bytes) {
            Ok(mut scene) => prop_assert_eq!(scene.update().unwrap().views().len(), 1),
            Err(error) => prop_assert!(error.position().is_some(), "{}", error),
        }
    }
}
