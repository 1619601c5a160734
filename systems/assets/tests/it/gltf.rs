//! Decoding glTF files that are built in the test.

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use serde_json::{Value, json};
use tickstone_assets::{AlphaMode, Assets, LightKind, Projection, Wrap};

use crate::support::{
    F32, Gltf, I8, I16, U8, U16, assert_near, assert_says, encode, face_areas, first_primitive, hdr_header, model, png,
};

#[test]
fn a_sparse_accessor_with_no_buffer_view_is_zeros_with_the_overrides() {
    let mut gltf = Gltf::triangle();
    let indices = gltf.view(&[1_u8, 2]);
    let values = gltf.view(&[4.0_f32, 0.0, 0.0, 0.0, 5.0, 0.0]);
    let sparse =
        json!({"count": 2, "indices": {"bufferView": indices, "componentType": U8}, "values": {"bufferView": values}});
    gltf.json["accessors"][0] = json!({"componentType": F32, "type": "VEC3", "count": 3, "sparse": sparse});
    assert_eq!(
        first_primitive(&gltf.load().unwrap()).positions,
        [Vec3::ZERO, vec3(4.0, 0.0, 0.0), vec3(0.0, 5.0, 0.0)]
    );
}

#[test]
fn quantised_and_interleaved_vertices_are_unpacked() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    // Each vertex: a position of three shorts, padding, and a normalised coordinate of two.
    let view = gltf.view(&[-7_i16, 0, 0, 99, 0, 0, 300, 0, 0, 99, 32767, 0, 0, 2, 0, 99, 0, -32768]);
    gltf.json["bufferViews"][view]["byteStride"] = json!(12);
    gltf.json["accessors"] = json!([
        {"bufferView": view, "componentType": I16, "type": "VEC3", "count": 3},
        {"bufferView": view, "byteOffset": 8, "componentType": I16, "normalized": true, "type": "VEC2", "count": 3},
    ]);
    gltf.primitive()["attributes"]["TEXCOORD_0"] = json!(1);
    let model = gltf.load().unwrap();
    assert_eq!(first_primitive(&model).positions, [vec3(-7.0, 0.0, 0.0), vec3(300.0, 0.0, 0.0), vec3(0.0, 2.0, 0.0)]);
    assert_eq!(first_primitive(&model).uvs[0], [Vec2::ZERO, Vec2::X, Vec2::NEG_Y]);
}

#[test]
fn strips_and_fans_keep_their_winding_and_lines_count_nothing() {
    let strip = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let fan = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];
    for (mode, corners) in [(5, strip), (6, fan)] {
        let mut gltf = Gltf::with_positions(&corners);
        gltf.primitive()["mode"] = json!(mode);
        let model = gltf.load().unwrap();
        assert_eq!(face_areas(first_primitive(&model)), [Vec3::Z / 2.0; 2]);
        assert_eq!(first_primitive(&model).normals, [Vec3::Z; 6]);

        gltf.primitive()["mode"] = json!(1);
        let lines = gltf.load().unwrap();
        assert_eq!(lines.triangle_count(), 0);
        assert_eq!(lines.bounds(), None);
    }
}

#[test]
fn vertices_that_no_triangle_uses_are_outside_the_bounds() {
    let mut gltf =
        Gltf::with_positions(&[[50.0; 3], [0.0; 3], [f32::NAN; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].concat());
    gltf.primitive()["indices"] = gltf.accessor(&[1_u8, 3, 4], U8, "SCALAR", 3).into();
    gltf.primitive()["attributes"]["NORMAL"] = gltf.accessor(&[0.0_f32; 15], F32, "VEC3", 5).into();
    let model = gltf.load().unwrap();
    assert_eq!(model.bounds().unwrap().max, vec3(1.0, 1.0, 0.0));
    assert_eq!(first_primitive(&model).normals, [Vec3::Z; 3], "zero normals are replaced by the face's");
}

#[test]
fn mirrored_and_flattened_matrices_place_the_mesh_as_the_matrix_would() {
    let turn = glam::Quat::from_euler(glam::EulerRot::XYZ, 0.3, 1.1, -2.0);
    for scale in [vec3(-1.0, 1.0, 1.0), vec3(2.0, -3.0, 4.0), vec3(2.0, 0.0, 1.0), vec3(0.0, 0.0, 3.0), Vec3::ZERO] {
        let matrix = glam::Mat4::from_scale_rotation_translation(scale, turn, vec3(1.0, 2.0, 3.0));
        let mut gltf = Gltf::triangle();
        gltf.json["nodes"][0]["matrix"] = json!(matrix.to_cols_array());
        let (_, placed) = gltf.load().unwrap().walk().next().unwrap();
        assert!(placed.abs_diff_eq(matrix, 1e-5), "{scale}: {placed}");
    }
}

#[test]
fn only_the_default_scene_counts_with_each_gpu_instance() {
    let mut gltf = Gltf::triangle();
    let moves = gltf.accessor(&[0.0_f32, 0.0, 0.0, 10.0, 0.0, 0.0], F32, "VEC3", 2);
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": moves}}});
    gltf.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "scale": [2, 2, 2], "extensions": instancing}]);
    gltf.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [1]}, {"name": "empty"}]);
    gltf.json["scene"] = json!(1);
    let model = gltf.load().unwrap();
    assert_eq!(model.triangle_count(), 2);
    assert_eq!(model.bounds().unwrap().max, vec3(22.0, 2.0, 0.0));
}

#[test]
fn a_required_extension_is_refused_by_name_and_an_optional_one_is_ignored() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsUsed"] = json!(["KHR_draco_mesh_compression", "ACME_sparkle"]);
    gltf.json["nodes"][0]["extensions"] = json!({"ACME_sparkle": {"level": 11}});
    let pointer = json!({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {}}}});
    gltf.json["animations"] = json!([{"channels": [pointer], "samplers": [{"input": 0, "output": 0}]}]);
    assert_eq!(gltf.load().unwrap().triangle_count(), 1);

    gltf.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    assert_says(&gltf.load().unwrap_err(), &["KHR_draco_mesh_compression", "without Draco", "model.glb"]);
}

#[test]
fn a_later_minor_version_loads_unless_it_is_the_minimum() {
    let with_asset = |asset: Value| {
        let mut gltf = Gltf::triangle();
        gltf.json["asset"] = asset;
        gltf.load()
    };
    assert_eq!(with_asset(json!({"version": "2.1"})).unwrap().triangle_count(), 1);
    assert_says(&with_asset(json!({"version": "2.1", "minVersion": "2.1"})).unwrap_err(), &["2.1"]);
    assert_says(&with_asset(json!({"version": "1.0"})).unwrap_err(), &["version 1.0", "glTF 2.0"]);
}

#[test]
fn broken_references_and_numbers_are_errors_that_name_the_place() {
    let cases = [
        ("/nodes/0", json!({"mesh": 7}), "nodes[0]: it refers to meshes[7]"),
        ("/nodes/0", json!({"children": [0]}), "cycle"),
        ("/nodes", json!([{"children": [1]}, {"children": [0]}]), "cycle"),
        ("/nodes", json!([{"children": [2]}, {"children": [2]}, {}]), "child of both"),
        ("/nodes/0", json!({"translation": [1e39, 0, 0]}), "out of range"),
        ("/accessors/0/count", json!(6), "run past the end of bufferViews[0]"),
        ("/accessors/0/count", json!(u64::MAX), "limit"),
        ("/accessors/0/type", json!("VEC2"), "need 3"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "runs past"),
    ];
    for (pointer, value, phrase) in cases {
        let mut gltf = Gltf::triangle();
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        assert_says(&gltf.load().unwrap_err(), &[phrase, "model.glb", "help:"]);
    }
    let mut gltf = Gltf::triangle();
    gltf.primitive()["indices"] = gltf.accessor(&[0_u16, 1, 65535], U16, "SCALAR", 3).into();
    assert_says(&gltf.load().unwrap_err(), &["meshes[0].primitives[0]", "vertex 65535"]);
    assert_says(&Gltf::with_positions(&[f32::NAN; 9]).load().unwrap_err(), &["not a finite number"]);
}

#[test]
fn a_file_that_is_not_a_model_is_described_in_the_error() {
    let glb = Gltf::triangle().glb();
    let cases: [(&[u8], &str); 6] = [
        (b"", "empty"),
        (b"\n<!DOCTYPE html><title>Sign in</title>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (&glb[..glb.len() - 1], "cut short"),
        (b"{\"asset\": {\"version\": \"2.0\"},\n \"nodes\": 3}", "a.glb:2:"),
        (&png(&[[0; 4]]), "not glTF"),
    ];
    for (bytes, phrase) in cases {
        assert_says(&model("a.glb", bytes).unwrap_err(), &[phrase, "a.glb"]);
    }
}

#[test]
fn spaces_escapes_and_accents_in_names_load_with_their_textures() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("mes modèles");
    std::fs::create_dir(&folder).unwrap();
    for (uri, on_disk) in [
        ("caf%C3%A9%20noir.png", "café noir.png"),
        ("thé vert.png", "thé vert.png"),
        ("50%25.png", "50%.png"),
        ("a%20b.png", "a%20b.png"),
    ] {
        let gltf = Gltf::triangle().textured(uri);
        std::fs::write(folder.join("un modèle.gltf"), gltf.text("un%20mod%C3%A8le.bin")).unwrap();
        std::fs::write(folder.join("un modèle.bin"), &gltf.buffer).unwrap();
        std::fs::write(folder.join(on_disk), png(&[[1, 2, 3, 4]])).unwrap();
        let model = Assets::folder(root.path()).model("mes modèles/un modèle.gltf").unwrap();
        assert_eq!(model.images[0].rgba8().unwrap(), &[1, 2, 3, 4][..]);
        assert_eq!(model.warnings, []);
    }
}

#[test]
fn a_missing_texture_is_a_warning_and_a_missing_buffer_an_error() {
    let gltf = Gltf::triangle().textured("gone.png");
    let loaded = gltf.load().unwrap();
    assert!(loaded.materials[0].color_texture.is_none());
    assert_says(&loaded.warnings[0], &["warning", "gone.png", "model.glb"]);
    assert_says(&model("a.gltf", gltf.text("gone.bin")).unwrap_err(), &["gone.bin", "a.gltf"]);
}

#[test]
fn material_extensions_reach_the_material() {
    let webp = encode(image::RgbaImage::from_pixel(2, 1, [9, 8, 7, 255].into()), image::ImageFormat::WebP);
    let mut gltf = Gltf::triangle().textured("fallback-is-never-read.png");
    gltf.primitive()["attributes"]["TEXCOORD_0"] =
        gltf.accessor(&[0.0_f32, 1.0, 1.0, 1.0, 0.0, 0.0], F32, "VEC2", 3).into();
    let view = gltf.view(&webp);
    gltf.json["images"].as_array_mut().unwrap().push(json!({"bufferView": view, "mimeType": "image/webp"}));
    gltf.json["textures"] = json!([{"source": 0, "sampler": 0, "extensions": {"EXT_texture_webp": {"source": 1}}}]);
    gltf.json["samplers"] = json!([{"wrapS": 33071, "wrapT": 33648}]);
    let transform = json!({"offset": [0.5, 0.5], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 2]});
    gltf.json["materials"] = json!([{
        "normalTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}},
        "emissiveFactor": [1, 0.5, 0], "alphaMode": "MASK", "alphaCutoff": 0.25,
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}, "KHR_materials_unlit": {}},
    }]);
    let model = gltf.load().unwrap();
    let material = &model.materials[0];
    let texture = model.materials[0].normal_texture.unwrap();
    assert_eq!(material.emissive, vec3(4.0, 2.0, 0.0));
    assert!(material.unlit);
    assert_eq!(material.alpha, AlphaMode::Mask(0.25));
    assert_eq!(texture.sampler.wrap, [Wrap::Clamp, Wrap::Mirror]);
    assert_eq!(model.images[texture.image].width, 2);
    // A quarter turn anticlockwise takes U to the top of the image, which is towards -V.
    assert!(texture.transform.matrix().transform_point2(Vec2::X).abs_diff_eq(vec2(0.5, -1.5), 1e-6));
    assert_eq!(first_primitive(&model).tangents, [Vec4::new(1.0, 0.0, 0.0, 1.0); 3]);
}

#[test]
fn specular_glossiness_becomes_metallic_roughness() {
    let convert = |settings: Value| {
        let mut gltf = Gltf::triangle().textured("gold.png");
        gltf.json["materials"] = json!([{"extensions": {"KHR_materials_pbrSpecularGlossiness": settings}}]);
        Assets::memory([("a.glb", gltf.glb()), ("gold.png", png(&[[255, 200, 80, 51], [0, 0, 0, 255]]))])
            .model("a.glb")
            .unwrap()
    };
    // Half metal of colour c scatters c / 2 and reflects 0.02 + c / 2; the extension scales diffuse by 1 - specular.
    let diffuse = 0.3 * 0.96 / (1.0 - 0.32);
    let half = convert(
        json!({"diffuseFactor": [diffuse, diffuse, diffuse, 1], "specularFactor": [0.32, 0.32, 0.32], "glossinessFactor": 0.75}),
    );
    assert_near(half.materials[0].color.truncate(), Vec3::splat(0.6));
    assert_near(vec3(half.materials[0].metallic, half.materials[0].roughness, 0.0), vec3(0.5, 0.25, 0.0));

    let baked = convert(json!({"diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": {"index": 0}}));
    let pixels = |texture: Option<tickstone_assets::Texture>| baked.images[texture.unwrap().image].rgba8().unwrap();
    assert_eq!(pixels(baked.materials[0].color_texture), [255, 200, 80, 255, 0, 0, 0, 255]);
    assert_eq!(pixels(baked.materials[0].metallic_roughness_texture), [255, 204, 255, 255, 255, 0, 0, 255]);
}

#[test]
fn skins_keep_the_four_strongest_joints_and_colours_gain_alpha() {
    let mut gltf = Gltf::triangle();
    for (set, joints, weights) in
        [(0, [0_u8, 1, 2, 3], [0.05_f32, 0.2, 0.2, 0.2]), (1, [4, 9, 9, 9], [0.2, 0.0, 0.0, 0.0])]
    {
        gltf.primitive()["attributes"][format!("JOINTS_{set}")] =
            gltf.accessor(&joints.repeat(3), U8, "VEC4", 3).into();
        gltf.primitive()["attributes"][format!("WEIGHTS_{set}")] =
            gltf.accessor(&weights.repeat(3), F32, "VEC4", 3).into();
    }
    gltf.primitive()["attributes"]["COLOR_0"] = gltf.accessor(&[255_u8, 0, 51].repeat(3), U8, "VEC3", 3).into();
    gltf.json["nodes"] = json!([{"mesh": 0, "skin": 0}, {}, {}, {}, {}, {}]);
    gltf.json["skins"] = json!([{"joints": [1, 2, 3, 4, 5]}]);
    let model = gltf.load().unwrap();
    let primitive = first_primitive(&model);
    assert_eq!(primitive.joints[0], [4, 1, 2, 3]);
    assert_eq!(primitive.weights[0], Vec4::splat(0.25));
    assert_eq!(primitive.colors[0], Vec4::new(1.0, 0.0, 0.2, 1.0));
    assert_eq!(model.nodes[0].skin, Some(0));

    gltf.json["skins"] = json!([{"joints": [1, 2]}]);
    let short = gltf.load().unwrap();
    assert_eq!(short.nodes[0].skin, None);
    assert_eq!(short.warnings.len(), 1);
}

#[test]
fn lights_cameras_extras_and_quantised_keys_are_read() {
    let mut gltf = Gltf::triangle();
    let times = gltf.accessor(&[0.0_f32, 2.0], F32, "SCALAR", 2);
    let turns = gltf.accessor(&[0_i8, 0, 0, 127, 0, 127, 0, 0], I8, "VEC4", 2);
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "rotation"}});
    gltf.json["animations"] =
        json!([{"name": "Turn", "channels": [channel], "samplers": [{"input": times, "output": turns}]}]);
    gltf.json["extensions"] =
        json!({"KHR_lights_punctual": {"lights": [{"type": "spot", "range": 0, "spot": {"outerConeAngle": 0.5}}]}});
    gltf.json["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 0.75, "znear": 0.5}}]);
    gltf.json["nodes"] =
        json!([{"camera": 0, "extras": {"bjs_id": "a"}, "extensions": {"KHR_lights_punctual": {"light": 0}}}]);
    let model = gltf.load().unwrap();
    assert_eq!(model.lights[0].kind, LightKind::Spot { inner_angle: 0.0, outer_angle: 0.5 });
    assert_eq!(model.lights[0].range, None);
    assert_eq!(model.cameras[0].projection, Projection::Perspective { fov: 0.75 });
    assert_eq!(model.cameras[0].far, None);
    assert_eq!(serde_json::to_value(&model.nodes[0].extras).unwrap(), json!({"bjs_id": "a"}));
    let clip = model.clips.iter().find(|clip| clip.name == "Turn").unwrap();
    assert_eq!(clip.duration, 2.0);
    assert_near(clip.channels[0].rotation(2.0) * Vec3::X, Vec3::NEG_X);
}

#[test]
fn a_small_file_that_describes_a_vast_model_is_refused() {
    let zeros = |count: u32| json!({"componentType": F32, "type": "VEC3", "count": count});
    let mut gltf = Gltf::triangle();
    gltf.json["accessors"] = json!([zeros(67_108_863), zeros(60_000)]);
    gltf.json["meshes"][0]["primitives"][0]["attributes"] = json!({"POSITION": 1});
    let instanced = |accessor: u32| json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": accessor}}});
    gltf.json["nodes"][0]["extensions"] = instanced(0);
    assert_says(&gltf.load().unwrap_err(), &["unpacks to over 256 MiB"]);
    gltf.json["nodes"][0]["extensions"] = instanced(1);
    assert_says(&gltf.load().unwrap_err(), &["500 million triangles"]);
}

#[test]
fn what_strips_flat_shading_and_morph_weights_unpack_to_counts_towards_the_limit() {
    let with_indices = |count: u32| {
        let mut gltf = Gltf::triangle();
        let colors = gltf.accessor(&[0.0_f32; 12], F32, "VEC4", 3);
        gltf.json["accessors"]
            .as_array_mut()
            .unwrap()
            .push(json!({"componentType": U8, "type": "SCALAR", "count": count}));
        *gltf.primitive() = json!({"attributes": {"POSITION": 0, "COLOR_0": colors}, "indices": colors + 1});
        gltf
    };
    // An index takes 4 bytes, and 12 more in a strip. A flat corner with a colour takes 40.
    let mut strip = with_indices(17_000_000);
    let flat = with_indices(6_300_000);
    let mut morphed = Gltf::triangle();
    strip.primitive()["mode"] = json!(5);
    strip.primitive()["attributes"]["NORMAL"] = json!(0);
    morphed.primitive()["targets"] = json!(vec![json!({}); 4096]);
    morphed.json["nodes"] = json!(vec![json!({"mesh": 0}); 17_000]);
    for gltf in [strip, flat, morphed] {
        assert_says(&gltf.load().unwrap_err(), &["unpacks to over 256 MiB"]);
    }
}

#[test]
fn a_model_whose_images_add_up_to_too_much_is_refused_before_they_are_decoded() {
    let mut embedded = Gltf::triangle();
    let view = embedded.view(hdr_header(8192, 4096).as_bytes());
    embedded.json["images"] = json!(vec![json!({"bufferView": view, "mimeType": "image/png"}); 9]);
    embedded.json["textures"] = (0..9).map(|index| json!({"source": index})).collect();
    embedded.json["materials"] = (0..9).map(|index| json!({"emissiveTexture": {"index": index}})).collect();
    assert_says(&embedded.load().unwrap_err(), &["images unpack to over 4 GiB", "model.glb"]);

    // Each of these materials bakes two images of 1 MiB.
    let mut baked = Gltf::triangle().textured("a.png");
    let specular = json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}}}});
    baked.json["materials"] = json!(vec![specular; 2049]);
    let picture = encode(image::GrayImage::new(512, 512), image::ImageFormat::Png);
    let assets = Assets::memory([("a.glb", baked.glb()), ("a.png", picture)]);
    assert_says(&assets.model("a.glb").unwrap_err(), &["images unpack to over 4 GiB"]);
}
