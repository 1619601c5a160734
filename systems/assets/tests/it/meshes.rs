//! Built-in shapes, OBJ and STL.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use tickstone_assets::{AlphaMode, Assets, LoadOptions, MeshRef, Model, Shape, Wrap};

use crate::support::{
    TRIANGLE, TRIANGLE_OBJ, assert_near, assert_says, binary_stl, face_areas, first_primitive, model, png,
};

#[test]
fn shapes_are_centred_face_outwards_and_enclose_their_volume() {
    let cases = [
        (Shape::Box, Vec3::ONE, 1.0),
        (Shape::Sphere, Vec3::ONE, PI / 6.0),
        (Shape::Capsule, vec3(1.0, 2.0, 1.0), PI / 6.0 + PI / 4.0),
        (Shape::Cylinder, Vec3::ONE, PI / 4.0),
        (Shape::Plane, vec3(1.0, 0.0, 1.0), 0.0),
    ];
    for (shape, size, volume) in cases {
        let (_, mesh) = MeshRef::shape(shape).load(&Assets::default()).unwrap();
        assert_near(mesh.bounds.unwrap().size(), size);
        assert_near(mesh.bounds.unwrap().center(), Vec3::ZERO);
        let primitive = &mesh.primitives[0];
        let mut enclosed = 0.0;
        for (area, triangle) in face_areas(primitive).into_iter().zip(primitive.triangles()) {
            assert!(triangle.iter().all(|&index| area.normalize().dot(primitive.normals[index as usize]) > 0.95));
            enclosed += area.dot(primitive.positions[triangle[0] as usize]) / 3.0;
        }
        assert!((enclosed - volume).abs() <= 0.02 * volume, "{shape:?} encloses {enclosed}");
    }
}

#[test]
fn a_concave_face_is_covered_exactly_from_whichever_corner_it_starts() {
    let u_shape = "v 0 0 0\nv 3 0 0\nv 3 2 0\nv 2 2 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\n";
    for start in 0..8 {
        let face: String = (0..8).map(|corner| format!(" {}", (start + corner) % 8 + 1)).collect();
        let areas = face_areas(first_primitive(&model("u.obj", format!("{u_shape}f{face}")).unwrap()));
        assert_eq!(areas.len(), 6);
        assert_eq!(areas.iter().map(|area| area.z.abs()).sum::<f32>(), 5.0);
    }
}

#[test]
fn obj_reads_relative_indices_mixed_corners_colours_and_continued_lines() {
    let text = "\u{feff}# a comment\r\no Fin\r\nv 0 0 0 1 0 0\r\nv\t1 0 0\r\nv 0 1 0 # note\r\nvt 0.25 0.25\r\nf -3/1 \\\r\n -2/1 -1/1\r\nl 1 2\r\nf 3 2 1";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let fin = model("FIN.OBJ", bytes).unwrap();
        let primitive = first_primitive(&fin);
        assert_eq!(fin.nodes[0].name.as_str(), "Fin");
        assert_eq!(face_areas(primitive), vec![Vec3::Z / 2.0, Vec3::Z / -2.0]);
        assert_eq!(primitive.uvs[0][0], vec2(0.25, 0.75));
        assert_eq!(primitive.uvs[0][5], Vec2::ZERO);
        assert_eq!(primitive.colors[..2], [Vec4::new(1.0, 0.0, 0.0, 1.0), Vec4::ONE]);
    }
}

#[test]
fn a_smoothing_group_shares_normals_across_an_edge() {
    let roof =
        |group| model("roof.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ns {group}\nf 1 2 3\nf 1 4 2")).unwrap();
    assert_near(first_primitive(&roof("1")).normals[0], vec3(0.0, 1.0, 1.0).normalize());
    assert_near(first_primitive(&roof("off")).normals[0], Vec3::Z);
}

#[test]
fn obj_errors_name_the_line_and_column() {
    assert_says(&model("a.obj", "v 0 0 0\nv 1 0 0\nf 1 2 3").unwrap_err(), &["a.obj:3:7", "vertex 3"]);
    assert_says(&model("a.obj", "v 0 0 0\nv 1,5 0 0").unwrap_err(), &["a.obj:2:3", "1,5"]);
    assert_says(&model("a.obj", "v 0 nan 0").unwrap_err(), &["a.obj:1:5", "finite"]);
    assert_says(&model("a.obj", "Not Found").unwrap_err(), &["no vertices"]);
}

#[test]
fn mtl_textures_are_found_from_the_library_whatever_their_spelling() {
    let library = "newmtl Old Oak\nKd 0 0 0\nd 0.5\nNs 250\nmap_Kd -s 2 4 1 -clamp on ..\\Maps\\oak planks.PNG\nmap_Ke C:\\Users\\me\\glow.png\n";
    let assets = Assets::memory([
        ("props/door.obj", format!("mtllib libs/my woods.mtl\nusemtl Old Oak\n{TRIANGLE_OBJ}").into_bytes()),
        ("props/libs/my woods.mtl", library.into()),
        ("props/maps/Oak Planks.png", png(&[[1; 4]])),
        ("props/libs/glow.png", png(&[[2; 4]])),
    ]);
    let door = assets.model("props/door.obj").unwrap();
    let oak = door.material_of(first_primitive(&door));
    assert_eq!(oak.color, Vec4::new(1.0, 1.0, 1.0, 0.5));
    assert_eq!(oak.alpha, AlphaMode::Blend);
    assert_eq!(oak.roughness, 0.5);
    assert_eq!(door.warnings, []);
    let texture = oak.color_texture.unwrap();
    assert_eq!(door.images[texture.image].rgba8().unwrap(), &[1; 4][..]);
    assert_eq!(texture.sampler.wrap[0], Wrap::Clamp);
    // OBJ's (1, 1) is stored as (1, 0), and scaled to OBJ's (2, 4).
    assert_eq!(texture.transform.matrix().transform_point2(Vec2::X), vec2(2.0, 1.0 - 4.0));
    assert_eq!(door.images[oak.emissive_texture.unwrap().image].rgba8().unwrap(), [2; 4]);
}

#[test]
fn a_name_with_an_accent_is_found_however_the_accent_is_encoded() {
    let spellings: [&[u8]; 3] = ["CAF\u{c9}".as_bytes(), "cafe\u{301}".as_bytes(), b"caf\xE9"];
    for spelling in spellings {
        for stored in ["caf\u{e9}.mtl", "cafe\u{301}.mtl"] {
            let obj = [b"mtllib ", spelling, b".mtl\nusemtl m\n", TRIANGLE_OBJ.as_bytes()].concat();
            let model = Assets::memory([("a.obj", obj), (stored, "newmtl m\nKd 1 0 0".into())]).model("a.obj").unwrap();
            assert_eq!(model.materials[0].color, Vec4::new(1.0, 0.0, 0.0, 1.0));
            assert_eq!(model.warnings, []);
        }
    }
}

#[test]
fn no_statement_is_lost_to_a_no_break_space_or_a_capital() {
    let pasted = model("a.obj", "v\u{a0}2 0 0\nv 0 0 0\nv 0 2 0\nv 9 9 9\nVt 0.25 0\nf 1/1 2/1\u{a0}3/1").unwrap();
    let primitive = first_primitive(&pasted);
    assert_eq!(face_areas(primitive), vec![Vec3::Z * -2.0]);
    assert_eq!(primitive.uvs[0][0], vec2(0.25, 1.0));
}

#[test]
fn a_missing_library_warns_unless_a_texture_is_given_instead() {
    let assets = Assets::memory([
        ("a.obj", format!("mtllib gone.mtl\n{TRIANGLE_OBJ}").into_bytes()),
        ("skin.png", png(&[[5; 4]])),
    ]);
    assert_says(&assets.model("a.obj").unwrap().warnings[0], &["warning", "gone.mtl"]);
    let skinned = assets.load_with::<Model>("a.obj", &LoadOptions::default().with_texture("skin.png")).unwrap();
    let texture = skinned.material_of(first_primitive(&skinned)).color_texture.unwrap();
    assert_eq!(skinned.images[texture.image].rgba8().unwrap(), &[5; 4][..]);
    assert_eq!(skinned.warnings.len(), 0);
}

#[test]
fn a_binary_stl_may_call_itself_solid_and_a_text_one_may_hold_several() {
    let binary = binary_stl("solid part", &[TRIANGLE; 2]);
    assert_eq!(face_areas(first_primitive(&model("a.stl", binary.clone()).unwrap())), [Vec3::Z / 2.0; 2]);
    assert_says(&model("a.stl", &binary[..150]).unwrap_err(), &["cut short", "184"]);

    let solid = "SOLID fin\nfacet normal nan nan nan\nouter loop\nvertex 0 0 0\nvertex 1e0 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid fin\n";
    assert_eq!(model("a.stl", solid.repeat(3)).unwrap().triangle_count(), 3);
    assert_says(&model("a.stl", &solid[..solid.len() - 13]).unwrap_err(), &["cut short"]);
    assert_says(&model("a.stl", solid.replace("vertex 0 1 0\n", "")).unwrap_err(), &["a.stl:6:1", "3 vertices"]);
}

#[test]
fn one_statement_names_several_libraries_with_spaces_and_both_sides_are_drawn() {
    let obj = format!(
        "mtllib a.mtl  old\\ paint.mtl \"new paint.MTL\"\nusemtl a\n{TRIANGLE_OBJ}usemtl b\nf 3 2 1\nusemtl c\nf 2 1 3"
    );
    let files = [("m.obj", &*obj), ("a.mtl", "newmtl a"), ("old paint.mtl", "newmtl b"), ("new paint.MTL", "newmtl c")];
    let model = Assets::memory(files.map(|(path, text)| (path, text.to_owned()))).model("m.obj").unwrap();
    assert_eq!(model.warnings, []);
    assert_eq!(model.materials.iter().filter(|material| material.double_sided).count(), 3);
}
