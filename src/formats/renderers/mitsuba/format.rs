//! Telling a Mitsuba scene from other XML, and the order in which one is read.

use std::path::Path;

use quick_xml::events::Event;

use super::reader::Reader;
use super::xml;
use crate::diagnostic::{Result, Source};
use crate::formats::renderers::texts::Texts;
use crate::math::Vec3;
use crate::registry::{Format, Loading, SceneFile};

pub(in crate::formats) struct Mitsuba;

impl Format for Mitsuba {
    fn name(&self) -> &'static str {
        "Mitsuba XML"
    }

    fn extensions(&self) -> &[&str] {
        &["xml"]
    }

    fn holds_models(&self) -> bool {
        false
    }

    fn recognizes(&self, head: &str) -> bool {
        let mut reader = quick_xml::Reader::from_str(head);
        loop {
            match reader.read_event() {
                Ok(Event::Start(root) | Event::Empty(root)) => {
                    return root.name() == quick_xml::events::BytesStart::new("scene").name();
                }
                Ok(Event::Eof) | Err(_) => return false,
                Ok(_) => {}
            }
        }
    }

    fn declines(&self, path: &Path, bytes: &[u8]) -> bool {
        !self.recognizes(&Source::decode(path, &bytes[..bytes.len().min(1 << 20)]).text)
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        let texts = Texts::default();
        read(&texts, file, loading).map_err(|error| texts.locate(error))
    }
}

fn read<'a>(texts: &Texts<'a>, file: SceneFile<'a>, loading: &mut Loading) -> Result<()> {
    let document = xml::parse(texts, file, loading)?;
    let mut reader = Reader::new(&document, texts, loading);
    let (scene, integrator) = (document.properties(0), reader.integrator()?);
    reader.load_images();
    let mut objects = Vec::new();
    for shape in scene.nested("shape") {
        reader.shape(&shape, &mut objects, 0)?;
    }
    objects
        .iter_mut()
        .filter(|own| own.emission.is_some())
        .for_each(|own| own.visibility.camera = !integrator.hides_emitters);
    let top = reader.assembly.group(objects);
    reader.assembly.instance(top, Default::default(), scene.at())?;
    let mut has_environment = false;
    // An area emitter with an id is there for shapes to name.
    for emitter in scene.nested("emitter").iter().filter(|own| own.kind() != "area" || own.plugin.id.is_none()) {
        has_environment |= reader.emitter(emitter)?;
    }
    let shows_sky = has_environment && !integrator.hides_emitters;
    let sensors = scene.nested("sensor");
    sensors.iter().try_for_each(|sensor| reader.sensor(sensor, &integrator, shows_sky))?;
    reader.finish()?;
    if file.is_root {
        loading.loaded.has_main_camera = true;
        loading.loaded.model_up = sensors.is_empty().then(Vec3::unit_y);
    }
    Ok(())
}
