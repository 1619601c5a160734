//! What a game's own render feature may ask of glium. The same checks run on a desktop driver and in a browser.

use std::borrow::Cow;
use std::rc::Rc;

use glium::backend::Context;
use glium::draw_parameters::{Stencil, StencilOperation, StencilTest};
use glium::framebuffer::{DepthStencilRenderBuffer, MultiOutputFrameBuffer, SimpleFrameBuffer};
use glium::index::{NoIndices, PrimitiveType};
use glium::program::BlockLayout;
use glium::texture::buffer_texture::{BufferTexture, BufferTextureType};
use glium::texture::{
    ClientFormat, CompressedTexture2d, DepthStencilFormat, DepthTexture2d, MipmapsOption, RawImage2d, SrgbTexture2d,
    Texture2d, Texture2dArray, Texture2dMultisample, UncompressedFloatFormat, UncompressedUintFormat,
    UnsignedTexture2d,
};
use glium::uniforms::{
    EmptyUniforms, LayoutMismatchError, MagnifySamplerFilter, UniformBlock, UniformBuffer, Uniforms,
};
use glium::vertex::EmptyVertexAttributes;
use glium::{CapabilitiesSource, implement_vertex, uniform};
use glium::{Depth, DepthTest, DrawParameters, IndexBuffer, Program, Rect, Surface, SyncFence, VertexBuffer};

type Gl = Rc<Context>;

const WHOLE: Rect = Rect { left: 0, bottom: 0, width: 1, height: 1 };
const TRIANGLES: NoIndices = NoIndices(PrimitiveType::TrianglesList);
const COVER: &str = "#version 330 core
    void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0); }";

/// A page calls this, and a check that fails throws.
#[cfg_attr(target_family = "wasm", wasm_bindgen::prelude::wasm_bindgen)]
pub fn run_checks() {
    #[cfg(target_family = "wasm")]
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));

    let open = || tickstone_gl::open_surfaceless(&Rc::default()).unwrap().0;
    // Two contexts take turns, as a game's and that of a level's check do.
    let contexts = [open(), open()];
    let checks = [
        a_buffer_texture_is_read_across_rows_and_after_a_write,
        a_buffer_texture_does_not_hide_the_texture_on_its_unit,
        a_slice_of_vertices_is_drawn_with_indices,
        a_buffer_is_mapped_copied_and_read,
        uniform_blocks_and_arrays_reach_the_shader,
        pixels_are_converted_on_the_way_in_and_out,
        a_sampler_that_is_not_set_stops_no_draw,
        samples_are_resolved,
        a_stencil_masks_a_draw,
        a_depth_texture_hides_what_is_behind,
        two_targets_are_drawn_at_once,
        integers_are_taken_for_floats,
        a_mistake_in_a_shader_is_found_at_its_line,
    ];
    for (check, gl) in checks.iter().zip(contexts.iter().cycle()) {
        check(gl);
        gl.assert_no_error(None);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_desktop_driver_passes_the_checks() {
    run_checks();
}

fn program(gl: &Gl, fragment: &str) -> Program {
    Program::from_source(gl, COVER, &format!("#version 330 core\n{fragment}"), None).unwrap()
}

fn target(gl: &Gl) -> Texture2d {
    Texture2d::empty_with_format(gl, UncompressedFloatFormat::F16F16F16F16, MipmapsOption::NoMipmap, 1, 1).unwrap()
}

fn pixel(texture: &Texture2d) -> [f32; 4] {
    let image = texture.main_level().first_layer().into_image(None).unwrap();
    let rows: Vec<Vec<(f32, f32, f32, f32)>> = image.raw_read(&WHOLE);
    rows[0][0].into()
}

fn cover(surface: &mut impl Surface, program: &Program, uniforms: &impl Uniforms, parameters: &DrawParameters) {
    surface.draw(EmptyVertexAttributes { len: 3 }, TRIANGLES, program, uniforms, parameters).unwrap();
}

/// The value of a GLSL expression of four floats.
fn evaluate(gl: &Gl, declarations: &str, expression: &str, uniforms: &impl Uniforms) -> [f32; 4] {
    let program = program(gl, &format!("{declarations}\nout vec4 color; void main() {{ color = {expression}; }}"));
    let texture = target(gl);
    cover(&mut texture.as_surface(), &program, uniforms, &DrawParameters::default());
    pixel(&texture)
}

fn a_buffer_texture_is_read_across_rows_and_after_a_write(gl: &Gl) {
    let values: Vec<u16> = (0..5000).map(|index| index % 1000).collect();
    let texels = BufferTexture::new(gl, &values, BufferTextureType::Unsigned).unwrap();
    texels.slice(4095..4097).unwrap().write(&[7, 8]);
    let declarations = "uniform usamplerBuffer texels; uint at(int index) { return texelFetch(texels, index).x; }";
    let read =
        evaluate(gl, declarations, "vec4(at(2049), at(4095), at(4096), at(4999))", &uniform! { texels: &texels });
    assert_eq!(read, [49.0, 7.0, 8.0, 999.0]);
    assert_eq!(texels.read().unwrap()[4094..4098], [94, 7, 8, 97]);
}

fn a_buffer_texture_does_not_hide_the_texture_on_its_unit(gl: &Gl) {
    let image = target(gl);
    image.as_surface().clear_color(2.0, 2.0, 2.0, 2.0);
    let texels = BufferTexture::new(gl, &[5.0_f32], BufferTextureType::Float).unwrap();
    let [reads_image, reads_texels] = ["sampler2D", "samplerBuffer"].map(|kind| {
        let place = if kind == "sampler2D" { "ivec2(0), 0" } else { "0" };
        program(
            gl,
            &format!("uniform {kind} source; out vec4 color; void main() {{ color = texelFetch(source, {place}); }}"),
        )
    });

    // glium gives each draw's buffer texture a new unit until it has used them all, and then the first.
    let drawn = target(gl);
    let parameters = DrawParameters::default();
    for _ in 0..=gl.get_capabilities().max_combined_texture_image_units {
        cover(&mut drawn.as_surface(), &reads_texels, &uniform! { source: &texels }, &parameters);
    }
    for _ in 0..2 {
        cover(&mut drawn.as_surface(), &reads_image, &uniform! { source: &image }, &parameters);
        cover(&mut drawn.as_surface(), &reads_texels, &uniform! { source: &texels }, &parameters);
    }
    cover(&mut drawn.as_surface(), &reads_image, &uniform! { source: &image }, &parameters);
    assert_eq!(pixel(&drawn), [2.0; 4]);
}

#[derive(Clone, Copy)]
struct Vertex {
    place: [f32; 2],
    shade: u32,
}
implement_vertex!(Vertex, place, shade);

fn a_slice_of_vertices_is_drawn_with_indices(gl: &Gl) {
    let vertex = "#version 330 core
        in vec2 place; in uint shade; flat out uint v; void main() { v = shade; gl_Position = vec4(place, 0, 1); }";
    let fragment = "#version 330 core\nflat in uint v; out vec4 color; void main() { color = vec4(v); }";
    let program = Program::from_source(gl, vertex, fragment, None).unwrap();
    let triangle = |shade| [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|place| Vertex { place, shade });
    let vertices = VertexBuffer::new(gl, &[triangle(1), triangle(2)].concat()).unwrap();
    let indices = IndexBuffer::new(gl, PrimitiveType::TrianglesList, &[0_u16, 1, 2]).unwrap();

    let texture = target(gl);
    for (range, shade) in [(3..6, 2.0), (0..3, 1.0)] {
        let slice = vertices.slice(range).unwrap();
        texture.as_surface().draw(slice, &indices, &program, &EmptyUniforms, &DrawParameters::default()).unwrap();
        assert_eq!(pixel(&texture), [shade; 4]);
    }
}

fn a_buffer_is_mapped_copied_and_read(gl: &Gl) {
    let mut indices = IndexBuffer::dynamic(gl, PrimitiveType::Points, &[1_u32, 2, 3]).unwrap();
    indices.map()[0] += 10;
    indices.map_write().set(2, 5);
    let copy = IndexBuffer::<u32>::empty(gl, PrimitiveType::Points, 3).unwrap();
    indices.copy_to(&*copy).unwrap();
    SyncFence::new(gl).unwrap().wait();
    assert_eq!(copy.read().unwrap(), [11, 2, 5]);
}

#[derive(Clone, Copy)]
struct Block(#[allow(dead_code, reason = "the GPU reads it")] [f32; 4]);

// glium's macro for this follows a null pointer, which a debug build refuses.
impl UniformBlock for Block {
    fn matches(layout: &BlockLayout, offset: usize) -> Result<(), LayoutMismatchError> {
        assert_eq!(*layout, Self::build_layout(offset));
        Ok(())
    }

    fn build_layout(offset: usize) -> BlockLayout {
        BlockLayout::Struct { members: vec![("tint".to_owned(), <[f32; 4]>::build_layout(offset))] }
    }
}

fn uniform_blocks_and_arrays_reach_the_shader(gl: &Gl) {
    let block = UniformBuffer::new(gl, Block([1.0, 2.0, 3.0, 4.0])).unwrap();
    let uniforms = uniform! { Block: &block }.add("steps[0]", 2.0_f32).add("steps[1]", 10.0_f32);
    let declarations = "layout(std140) uniform Block { vec4 tint; }; uniform float steps[2];";
    assert_eq!(evaluate(gl, declarations, "tint * steps[0] + steps[1]", &uniforms), [12.0, 14.0, 16.0, 18.0]);
}

fn pixels_are_converted_on_the_way_in_and_out(gl: &Gl) {
    let floats = || RawImage2d {
        data: Cow::Owned(vec![1.0_f32, 0.2, 0.0]),
        width: 1,
        height: 1,
        format: ClientFormat::F32F32F32,
    };
    let bytes =
        Texture2d::with_format(gl, floats(), UncompressedFloatFormat::U8U8U8U8, MipmapsOption::NoMipmap).unwrap();
    assert_eq!(bytes.read::<Vec<Vec<(u8, u8, u8, u8)>>>(), [[(255, 51, 0, 255)]]);
    assert_eq!(bytes.read_to_pixel_buffer().read().unwrap(), [(255, 51, 0, 255)]);
    let halves = target(gl);
    halves.write(WHOLE, vec![vec![(255_u8, 0_u8)]]);
    assert_eq!(pixel(&halves), [1.0, 0.0, 0.0, 1.0]);

    let red = || vec![vec![(255_u8, 0_u8, 0_u8); 4]; 4];
    let srgb = SrgbTexture2d::new(gl, red()).unwrap();
    let packed = CompressedTexture2d::new(gl, red()).unwrap();
    let layers = Texture2dArray::new(gl, vec![vec![vec![0_u8]], vec![vec![255]]]).unwrap();
    let format = UncompressedUintFormat::U32;
    let whole = UnsignedTexture2d::with_format(gl, vec![vec![300_u16]], format, MipmapsOption::NoMipmap).unwrap();
    let read = evaluate(
        gl,
        "uniform sampler2D a, b; uniform sampler2DArray c; uniform usampler2D d; const vec2 UV = vec2(0.5);",
        "vec4(textureLod(a, UV, 2.0).r, texture(b, UV).r, texture(c, vec3(UV, 1)).r, texture(d, UV).r)",
        &uniform! { a: &srgb, b: &packed, c: &layers, d: &whole },
    );
    assert_eq!(read, [1.0, 1.0, 1.0, 300.0]);
}

fn a_sampler_that_is_not_set_stops_no_draw(gl: &Gl) {
    let depth = DepthTexture2d::new(gl, vec![vec![0.5_f32]]).unwrap();
    let declarations = "uniform sampler2D depth; uniform usampler3D unset; uniform bool never;";
    let expression = "never ? vec4(texture(unset, vec3(0))) : texture(depth, vec2(0.5)).rrrr";
    let [read, ..] = evaluate(gl, declarations, expression, &uniform! { depth: &depth });
    assert!((read - 0.5).abs() < 1e-3, "{read}");
}

fn samples_are_resolved(gl: &Gl) {
    let format = UncompressedFloatFormat::F16F16F16F16;
    let samples = Texture2dMultisample::empty_with_format(gl, format, MipmapsOption::NoMipmap, 1, 1, 4).unwrap();
    let mut surface = SimpleFrameBuffer::new(gl, &samples).unwrap();
    surface.clear_color(0.0, 0.0, 0.0, 0.0);
    // The triangle covers the right half of the pixel.
    let vertex = COVER.replace("4.0 - 1.0", "8.0 - vec2(0, 1)");
    let fragment = "#version 330 core\nout vec4 color; void main() { color = vec4(8); }";
    let program = Program::from_source(gl, &vertex, fragment, None).unwrap();
    cover(&mut surface, &program, &EmptyUniforms, &DrawParameters::default());

    let resolved = target(gl);
    surface.fill(&resolved.as_surface(), MagnifySamplerFilter::Nearest);
    assert_eq!(pixel(&resolved), [4.0; 4]);
}

fn a_stencil_masks_a_draw(gl: &Gl) {
    let texture = target(gl);
    let stencil = DepthStencilRenderBuffer::new(gl, DepthStencilFormat::I24I8, 1, 1).unwrap();
    let mut surface = SimpleFrameBuffer::with_depth_stencil_buffer(gl, &texture, &stencil).unwrap();
    surface.clear_all((0.0, 0.0, 0.0, 0.0), 1.0, 0);
    let (test, pass) = (StencilTest::IfEqual { mask: 0xFF }, StencilOperation::Increment);
    let stencil = Stencil {
        test_clockwise: test,
        test_counter_clockwise: test,
        depth_pass_operation_clockwise: pass,
        depth_pass_operation_counter_clockwise: pass,
        ..Stencil::default()
    };

    // Only the first draw finds a stencil of 0.
    let program = program(gl, "uniform float shade; out vec4 color; void main() { color = vec4(shade); }");
    for shade in [1.0_f32, 2.0] {
        let parameters = DrawParameters { stencil, ..DrawParameters::default() };
        cover(&mut surface, &program, &uniform! { shade: shade }, &parameters);
    }
    assert_eq!(pixel(&texture), [1.0; 4]);
}

fn a_depth_texture_hides_what_is_behind(gl: &Gl) {
    let (texture, depth) = (target(gl), DepthTexture2d::empty(gl, 1, 1).unwrap());
    let mut surface = SimpleFrameBuffer::with_depth_buffer(gl, &texture, &depth).unwrap();
    assert_eq!(surface.get_depth_buffer_bits(), Some(24));
    surface.clear_color_and_depth((0.0, 0.0, 0.0, 0.0), 1.0);
    let program = program(gl, "uniform float z; out vec4 color; void main() { color = vec4(z); gl_FragDepth = z; }");
    let depth = Depth { test: DepthTest::IfLess, write: true, ..Depth::default() };
    for z in [0.5_f32, 0.25, 0.75] {
        cover(&mut surface, &program, &uniform! { z: z }, &DrawParameters { depth, ..DrawParameters::default() });
    }
    assert_eq!(pixel(&texture), [0.25; 4]);
}

fn two_targets_are_drawn_at_once(gl: &Gl) {
    let outputs = "layout(location = 0) out vec4 a; layout(location = 1) out vec4 b;";
    let program = program(gl, &format!("{outputs} void main() {{ a = vec4(1); b = vec4(2); }}"));
    let (a, b) = (target(gl), target(gl));
    let mut surface = MultiOutputFrameBuffer::new(gl, [("a", &a), ("b", &b)]).unwrap();
    cover(&mut surface, &program, &EmptyUniforms, &DrawParameters::default());
    assert_eq!([pixel(&a), pixel(&b)], [[1.0; 4], [2.0; 4]]);
}

fn integers_are_taken_for_floats(gl: &Gl) {
    let declarations =
        "#define COUNT 3\nuniform float x; const float sample = 7 / 2; float twice(float y) { return 2 * y; }";
    let read =
        evaluate(gl, declarations, "vec4(pow(x, 2), twice(COUNT), sample, x > 1 ? 1 : x)", &uniform! { x: 4_f32 });
    assert_eq!(read, [16.0, 6.0, 3.0, 1.0]);
}

fn a_mistake_in_a_shader_is_found_at_its_line(gl: &Gl) {
    let fragment = "#version 330 core\nout vec4 color;\nvoid main() {\ncolor = vec4(0.5 * 2);\ncolor *= tnt;\n}";
    let error = Program::from_source(gl, COVER, fragment, None).unwrap_err().to_string();
    assert!(error.contains("0:5") && error.contains("tnt") && !error.contains("0:4"), "{error}");
}
