//! The scene of "Computer Graphics from Scratch".

use crate::support::Folder;

/// The levels come from the book's formulas, evaluated in 64 bits in its own left-handed space, on a canvas of 60.
#[test]
fn both_views_have_the_books_colours() {
    let front = [
        ((30, 5), [0, 0, 0]),
        ((32, 42), [144, 0, 0]),
        ((52, 28), [0, 0, 84]),
        ((12, 34), [17, 113, 0]),
        ((5, 55), [73, 110, 0]),
        ((55, 50), [77, 77, 18]),
    ];
    let turned = [
        ((30, 38), [107, 0, 7]),
        ((25, 28), [0, 57, 0]),
        ((55, 28), [0, 0, 136]),
        ((10, 50), [167, 20, 0]),
        ((45, 52), [65, 65, 0]),
        ((50, 36), [23, 23, 121]),
    ];
    let folder = Folder::with(&[("book.toml", include_str!("../../../scenes/from-scratch.toml"))]);
    for (camera, pixels) in [("front", front), ("turned", turned)] {
        folder.succeed(&format!("render book.toml --camera {camera} --size 60x60 -o out.png"));
        let picture = folder.pixels("out.png");
        for (place, expected) in pixels {
            let found = picture[place].0;
            assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{camera} {place:?}: {found:?}");
        }
    }
}
