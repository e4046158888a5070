//! Objects whose material has a medium into solids.

use super::draft::Draft;
use crate::medium::Solids;

pub(super) fn flatten_solids(draft: &mut Draft) {
    if !draft.media.is_empty() {
        let objects = draft.scene.geometry.objects.list.iter();
        draft.scene.solids = Solids::new(objects.map(|object| *draft.media.get(object.material as usize)?));
    }
}
