//! The entity world: hierarchy, incremental updates, outside types and the native format.

mod attributes;
mod examples;
mod extending;
mod lighting;
mod native;
mod surfaces;

use raypack::Work;
use raypack::prelude::*;
use raypack::scene::GlobalTransform;
use raypack::workload::rock;

use crate::support::Random;

struct Stage {
    scene: Scene,
    random: Random,
    materials: Vec<Entity>,
    objects: Vec<Entity>,
    shared: Entity,
}

impl Stage {
    fn new(seed: u64) -> Self {
        let mut scene = Scene::new();
        scene.world.spawn((
            Perspective::new(50.0),
            Transform::looking_at([1.0, 2.0, 7.0], [0.0; 3]),
            RenderSettings::path([24, 24], 2),
        ));
        scene.world.spawn((PointLight::new([2.0, 6.0, 4.0], [80.0; 3]),));
        let materials = vec![scene.world.spawn((Diffuse::default(),)), scene.world.spawn((Metal::new(0.8, 0.2),))];
        let shared = scene.world.spawn((rock(2), Hidden));
        Self { scene, random: Random::new(seed), materials, objects: Vec::new(), shared }
    }

    fn spawn(&mut self, kind: usize) -> Entity {
        let place = Transform::translation(self.random.vector() * 2.0) * Transform::scaling([0.8; 3]);
        let world = &mut self.scene.world;
        let entity = world.spawn((place, MaterialRef(self.materials[self.random.below(2)])));
        match kind {
            0 => world.insert_one(entity, rock(1)),
            1 => world.insert(entity, (rock(1), Dynamic)),
            2 => world.insert_one(entity, MeshRef(self.shared)),
            3 => world.insert_one(entity, Sphere::default()),
            _ => world.insert(entity, (Mesh::cuboid([0.4; 3]), Emissive::new(5.0))),
        }
        .unwrap();
        self.objects.push(entity);
        entity
    }

    fn deform(&mut self, entity: Entity, amount: f32) {
        if let Ok(mut mesh) = self.scene.world.get::<&mut Mesh>(entity) {
            mesh.positions_mut().iter_mut().for_each(|position| *position += self.random.vector() * amount);
        }
    }

    fn shift(&mut self, entity: Entity) {
        self.scene.world.get::<&mut Transform>(entity).unwrap().translation += self.random.vector() * 0.2;
    }

    fn edit_at_random(&mut self) {
        let (index, kind) = (self.random.below(self.objects.len()), self.random.below(5));
        match (self.random.below(8), self.objects.get(index).copied()) {
            (0 | 1, _) | (_, None) => _ = self.spawn(kind),
            (2, Some(gone)) => {
                let world = &mut self.scene.world;
                let orphans: Vec<_> = world
                    .query_mut::<(Entity, &Parent)>()
                    .into_iter()
                    .filter(|own| own.1.0 == gone)
                    .map(|own| own.0)
                    .collect();
                orphans.into_iter().for_each(|orphan| _ = world.remove_one::<Parent>(orphan));
                world.despawn(self.objects.remove(index)).unwrap();
            }
            (3, Some(entity)) => self.shift(entity),
            (4, Some(entity)) if index > 0 => {
                self.scene.world.insert_one(entity, Parent(self.objects[self.random.below(index)])).unwrap()
            }
            (5, Some(entity)) => self.deform(entity, [0.02, 1.0][kind % 2]),
            (6, _) => self.deform(self.shared, 0.02),
            _ => {
                self.scene.world.get::<&mut Diffuse>(self.materials[0]).unwrap().color =
                    self.random.vector().abs().into()
            }
        }
    }

    fn work(&mut self) -> Work {
        self.scene.update().unwrap();
        self.scene.work()
    }
}

#[test]
fn after_any_edits_an_update_renders_as_a_fresh_build() {
    for seed in 0..12 {
        let (mut kept, mut fresh) = (Stage::new(seed), Stage::new(seed));
        for step in 0..40 {
            kept.edit_at_random();
            fresh.edit_at_random();
            fresh.scene.rebuild().unwrap();
            let (built, picture) = (fresh.scene.work(), kept.scene.render().unwrap());
            assert!(picture == fresh.scene.render().unwrap(), "seed {seed}, step {step}");
            assert!(kept.scene.work().meshes_built + kept.scene.work().meshes_refitted <= built.meshes_built);
            assert_eq!(fresh.scene.work(), Work::default());
        }
    }
}

#[test]
fn each_edit_does_only_its_own_work() {
    let (mut stage, none) = (Stage::new(1), Work::default());
    let [still, dynamic, instance, _, sphere] = [0, 1, 2, 2, 3].map(|kind| stage.spawn(kind));
    assert_eq!(stage.work(), Work { meshes_built: 3, top_level_built: true, shape_trees_built: 1, ..none });

    stage.scene.world.get::<&mut Diffuse>(stage.materials[0]).unwrap().color = 0.1.into();
    stage.scene.world.query_mut::<&mut PointLight>().into_iter().for_each(|light| light.position.x = 0.0);
    stage.scene.world.query_mut::<&mut Perspective>().into_iter().for_each(|camera| camera.fov = 20.0);
    assert_eq!(stage.work(), none);

    let refitted_top = Work { top_level_refitted: true, ..none };
    for (entity, wanted) in [
        (instance, refitted_top),
        (dynamic, refitted_top),
        (still, Work { meshes_refitted: 1, ..none }),
        (sphere, Work { shape_trees_built: 1, ..none }),
    ] {
        stage.shift(entity);
        assert_eq!(stage.work(), wanted);
    }
    stage.deform(stage.shared, 0.01);
    assert_eq!(stage.work(), Work { meshes_refitted: 1, ..refitted_top });
    stage.deform(stage.shared, 1.5);
    assert_eq!((stage.work().meshes_built, stage.scene.work().meshes_refitted), (1, 0));
    stage.scene.world.insert_one(dynamic, rock(2)).unwrap();
    assert_eq!(stage.work().meshes_built, 1);
    // A mesh that is read again is another value with the same content.
    stage.scene.world.insert_one(dynamic, rock(2)).unwrap();
    stage.scene.world.insert_one(still, rock(1)).unwrap();
    assert_eq!(stage.work(), none);
    stage.spawn(2);
    assert_eq!(stage.work(), Work { top_level_built: true, ..none });
}

#[test]
fn children_follow_their_parents_and_cycles_are_named() {
    let mut scene = Scene::new();
    let [hand, arm, body] = ["hand", "arm", "body"]
        .map(|name| scene.world.spawn((Name::from(name), Transform::translation([1.0, 0.0, 0.0]))));
    scene.world.insert_one(hand, Parent(arm)).unwrap();
    scene.world.insert(arm, (Parent(body), Transform::rotation([0.0, 0.0, 1.0], 90.0))).unwrap();
    scene.update().unwrap();
    assert_eq!(scene.world.get::<&GlobalTransform>(hand).unwrap().transform.translation, Vec3::new(1.0, 1.0, 0.0));

    scene.world.insert_one(body, Parent(hand)).unwrap();
    let message = scene.update().err().unwrap().message().to_owned();
    assert!(["cycle", "`hand`", "`arm`", "`body`"].iter().all(|word| message.contains(word)), "{message}");
    scene.world.despawn(body).unwrap();
    assert_eq!(scene.update().err().unwrap().message(), "the parent of `arm` no longer exists");
}

#[test]
fn components_from_code_keep_the_rules_of_scene_files() {
    let refusal = |add: fn(&mut World) -> Entity| {
        let mut scene = Scene::new();
        let entity = add(&mut scene.world);
        scene.world.insert_one(entity, Name("odd".into())).unwrap();
        scene.update().err().unwrap().message().to_owned()
    };
    for (message, cause) in [
        (refusal(|world| world.spawn((Sphere::new([0.0; 3], -0.9),))), "radius: expected a value of 0 or more"),
        (refusal(|world| world.spawn((Sphere::new([0.0; 3], f32::NAN),))), "radius"),
        (refusal(|world| world.spawn((Plane { normal: Vec3::zero(), ..Plane::default() },))), "normal"),
        (refusal(|world| world.spawn((Perspective::new(180.0),))), "fov"),
        (refusal(|world| world.spawn((Diffuse::new(255.0),))), "color"),
        (refusal(|world| world.spawn((Glass { ior: 0.0, ..Glass::default() },))), "ior"),
        (refusal(|world| world.spawn((Emissive::new(f32::INFINITY),))), "radiance: expected a finite number"),
        (refusal(|world| world.spawn((PointLight::new([f32::NAN; 3], [1.0; 3]),))), "position"),
        (refusal(|world| world.spawn((Sky { top: -Vec3::one(), ..Sky::default() },))), "top"),
    ] {
        assert!(message.contains("odd") && message.contains(cause), "{message}");
    }
    let mut scene = Scene::new();
    scene.world.spawn((Diffuse::new(Paint::textured(ImageTexture { gamma: 0.0, ..ImageTexture::default() })),));
    assert!(scene.update().err().unwrap().message().contains("ImageTexture: gamma"));
}
