//! Tests of the text formats of colour table.

use glam::Vec3;

use super::cube_file::{CURVE_SIDE, parse_cube};
use super::lustre_file::parse_3dl;

const CORNERS: &str = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n";

#[test]
fn a_cube_file_has_red_fastest_and_a_3dl_file_blue() {
    let cube = parse_cube(&format!("TITLE \"a # b\"\r\n# note\nlut_3d_size\t2\n\n{CORNERS}")).unwrap();
    assert_eq!(cube.colors[1], Vec3::X);
    let swapped = parse_3dl(&format!("0 1023\n{}", CORNERS.replace('1', "4095"))).unwrap();
    assert_eq!((swapped.colors[1], swapped.colors[4], swapped.colors[7]), (Vec3::Z, Vec3::X, Vec3::ONE));
}

#[test]
fn a_table_of_one_dimension_bends_each_channel_alone() {
    let table = parse_cube("LUT_1D_SIZE 3\n0 0 1\n0.1 0.5 1\n1 1 1").unwrap();
    assert_eq!(table.colors[16 + 64 * CURVE_SIDE], Vec3::new(0.05, 1.0, 1.0));
}

#[test]
fn a_damaged_table_says_what_is_wrong() {
    let problem = |text: &str| parse_cube(text).unwrap_err();
    assert_eq!(problem("LUT_3D_SIZE 2\n0 0 0\n0,5 0 0").position(), Some((3, 1)));
    assert!(problem("LUT_3D_SIZE 2\n0 0 0").message().contains("has 1 colours, and its size needs 8"));
    for size in ["1e30", "2.5", "-2", "0"] {
        assert!(problem(&format!("LUT_3D_SIZE {size}")).remedy().unwrap().contains("2 to 129"), "{size}");
    }
    assert!(problem("LUT_3D_SZE 2").remedy().unwrap().contains("did you mean \"LUT_3D_SIZE\""));
    assert!(problem("LUT_3D_SIZE 2\n0 0 1e30").message().contains("beyond 65504"));
    assert!(problem(CORNERS).message().contains("no size"));
    assert!(parse_3dl("<html>").is_err() && parse_3dl("").is_err());
}
