//! Draco, meshopt and quantized glTF geometry, from the libraries' own encoders.

use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute, PointIndex,
};
use meshoptimizer_rs::{Workspace, codec};
use raypack::math::Vec3;
use raypack::shape::Mesh;
use serde_json::json;

use super::gltf_file::File;
use super::{areas, only, refusal};

#[test]
fn meshopt_views_of_quantized_positions_decode_and_damage_is_named() {
    let corners: [[u16; 4]; 4] = [[0; 4], [65535, 0, 0, 0], [65535, 65535, 0, 0], [0, 65535, 0, 0]];
    let packed = codec::encode_vertex_buffer(
        bytemuck::cast_slice(&corners),
        4,
        8,
        Default::default(),
        &mut Workspace::default(),
    )
    .unwrap();
    for name in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let mut file = File::square();
        let view = file.view(&packed);
        let mut source = file.json["bufferViews"][view].clone();
        (source["byteStride"], source["count"], source["mode"]) = (json!(8), json!(4), json!("ATTRIBUTES"));
        file.json["bufferViews"][view] =
            json!({ "buffer": 0, "byteLength": 32, "byteStride": 8, "extensions": { name: source } });
        file.json["accessors"][0] =
            json!({ "bufferView": view, "count": 4, "type": "VEC3", "componentType": 5123, "normalized": true });
        file.json["extensionsRequired"] = json!([name, "KHR_mesh_quantization"]);
        assert_eq!(areas(&only::<Mesh>(&file.load())), [Vec3::new(0.0, 0.0, 0.5); 2]);
        file.json["bufferViews"][view]["extensions"][name]["byteLength"] = json!(packed.len() - 9);
        refusal(file.try_load(), &["meshopt data is damaged", "a.gltf:"]);
        file.json["bufferViews"][view]["extensions"][name]["count"] = json!(4_000_000_000_u64);
        refusal(file.try_load(), &["limit"]);
    }
}

#[test]
fn a_draco_primitive_decodes_and_a_cut_one_is_refused() {
    let (mut mesh, mut positions) = (draco_core::Mesh::new(), PointAttribute::new());
    positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 4);
    positions
        .buffer_mut()
        .write(0, bytemuck::cast_slice(&[[0.0_f32; 3], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0], [0.0, 2.0, 0.0]]));
    mesh.set_num_points(4);
    mesh.add_attribute(positions);
    [[0, 1, 2], [0, 2, 3]].into_iter().for_each(|face| mesh.add_face(face.map(PointIndex)));
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();

    let with = |bytes: &[u8]| {
        let mut file = File::square();
        let own = json!({ "bufferView": file.view(bytes), "attributes": { "POSITION": 0 } });
        file.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": own });
        file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
        file.try_load()
    };
    assert_eq!(areas(&only::<Mesh>(&with(packed.data()).unwrap())), [Vec3::new(0.0, 0.0, 2.0); 2]);
    (0..packed.data().len()).for_each(|length| _ = refusal(with(&packed.data()[..length]), &["Draco", "meshes[0]"]));
}
