//! The C maths library's inexact functions, defined by the program itself on top of the `libm` crate.
//!
//! `f32::sin` compiles to a call of the C symbol `sinf`, and no two C libraries agree on its last bit. Rapier makes such
//! calls, and any dependency may start to. A linker prefers the program's own definition to a library's, and rustc makes
//! it load every `no_mangle` function of every crate. So this module binds all of those calls, with no flag or patch.
//!
//! Functions that IEEE 754 defines exactly, such as `sqrt`, `fma`, `fmod` and `floor`, need no replacement.
//!
//! An optimiser still works out a call with constant arguments by itself, and rewrites `powf(x, 0.5)` and the like. That
//! can differ between two builds, though never between two machines, so our own code calls `libm` by name.

use std::mem::MaybeUninit;

/// Defines C functions under their own names.
macro_rules! define {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        // SAFETY: Each function has the signature and meaning of the C function that it replaces. It does not set
        // `errno`, which C leaves optional and Rust never reads.
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) $(-> $result)? $body

        // ELF has one namespace for the whole process. Hidden, these neither replace the functions of the graphics
        // driver, nor are replaced by those of a program that loads the game as a library.
        #[cfg(all(unix, not(target_vendor = "apple"), not(target_family = "wasm"), not(miri)))]
        std::arch::global_asm!(concat!(".hidden ", stringify!($name)));

        // C code on Windows calls a DLL's function through this pointer. Were it left to the import library, the
        // linker would take that library's definition of the function with it, and find two.
        #[cfg(all(windows, target_pointer_width = "64"))]
        const _: () = {
            // SAFETY: An import's slot holds the address of the function.
            #[unsafe(export_name = concat!("__imp_", stringify!($name)))]
            static IMPORT: extern "C" fn($($type),*) $(-> $result)? = $name;
        };
    )*};
}

/// Defines each pair of functions, in double and in single precision, as `libm`'s of the same names.
macro_rules! forward {
    ($($double:ident, $single:ident($($argument:ident),*);)*) => {$(
        define! {
            fn $double($($argument: f64),*) -> f64 { libm::$double($($argument),*) }
            fn $single($($argument: f32),*) -> f32 { libm::$single($($argument),*) }
        }
    )*};
}

forward! {
    sin, sinf(x);
    cos, cosf(x);
    tan, tanf(x);
    asin, asinf(x);
    acos, acosf(x);
    atan, atanf(x);
    atan2, atan2f(y, x);
    sinh, sinhf(x);
    cosh, coshf(x);
    tanh, tanhf(x);
    asinh, asinhf(x);
    acosh, acoshf(x);
    atanh, atanhf(x);
    exp, expf(x);
    exp2, exp2f(x);
    exp10, exp10f(x);
    expm1, expm1f(x);
    log, logf(x);
    log2, log2f(x);
    log10, log10f(x);
    log1p, log1pf(x);
    pow, powf(x, y);
    cbrt, cbrtf(x);
    hypot, hypotf(x, y);
    erf, erff(x);
    erfc, erfcf(x);
    tgamma, tgammaf(x);
}

// An optimised build merges a sine and a cosine of one angle into one of these. They must give what the two calls of a
// debug build give, which `libm::sincos` does not promise.
define! {
    fn sincos(x: f64, sine: &mut MaybeUninit<f64>, cosine: &mut MaybeUninit<f64>) {
        sine.write(libm::sin(x));
        cosine.write(libm::cos(x));
    }
    fn sincosf(x: f32, sine: &mut MaybeUninit<f32>, cosine: &mut MaybeUninit<f32>) {
        sine.write(libm::sinf(x));
        cosine.write(libm::cosf(x));
    }
}

/// The names that the compiler uses on Apple's systems.
#[cfg(target_vendor = "apple")]
mod apple {
    #[repr(C)]
    struct SinCos<T>(T, T);

    define! {
        fn __sincos_stret(x: f64) -> SinCos<f64> { SinCos(libm::sin(x), libm::cos(x)) }
        fn __sincosf_stret(x: f32) -> SinCos<f32> { SinCos(libm::sinf(x), libm::cosf(x)) }
        fn __exp10(x: f64) -> f64 { libm::exp10(x) }
        fn __exp10f(x: f32) -> f32 { libm::exp10f(x) }
    }
}

// The names that the standard library uses with Microsoft's C library.
#[cfg(target_env = "msvc")]
define! {
    fn _hypot(x: f64, y: f64) -> f64 { libm::hypot(x, y) }
    fn _hypotf(x: f32, y: f32) -> f32 { libm::hypotf(x, y) }
}
