//! The standard library's maths gives `libm`'s bits in any program that links this crate.

#![allow(clippy::disallowed_methods, reason = "they are what is tested")]

use std::hint::black_box;

/// Compares a type's methods with `libm`'s functions. The arguments are hidden from the optimiser.
macro_rules! compare {
    ($type:ty, $($method:ident($($argument:ident),*) == $function:ident),* $(,)?) => {
        for (x, y) in arguments() {
            let arguments = black_box([x as $type, y as $type]);
            $({
                let [$($argument,)* ..] = arguments;
                let (actual, expected) = (<$type>::$method($($argument),*), libm::$function($($argument),*));
                let same = actual.to_bits() == expected.to_bits() || (actual.is_nan() && expected.is_nan());
                assert!(same, "{} of {arguments:?} is {actual}, and not {expected}", stringify!($method));
            })*
        }
    };
}

/// Pairs of ordinary numbers of many sizes, and every pair of special ones.
fn arguments() -> Vec<(f64, f64)> {
    let mut pairs = Vec::new();
    for step in -500..500 {
        for scale in [0.001_9, 0.023, 77.7] {
            pairs.push((f64::from(step) * scale, f64::from(step % 97) * 0.061));
        }
    }
    let special = [0.0, -0.0, 1.0, -1.0, 1e-42, 1e-320, 3e38, -1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    for x in special {
        for y in special {
            pairs.push((x, y));
        }
    }
    pairs
}

#[test]
fn single_precision_methods_give_libms_bits() {
    compare! {
        f32,
        sin(x) == sinf, cos(x) == cosf, tan(x) == tanf, asin(x) == asinf, acos(x) == acosf, atan(x) == atanf,
        atan2(y, x) == atan2f, sinh(x) == sinhf, cosh(x) == coshf, tanh(x) == tanhf, exp(x) == expf, exp2(x) == exp2f,
        exp_m1(x) == expm1f, ln(x) == logf, log2(x) == log2f, log10(x) == log10f, ln_1p(x) == log1pf,
        powf(x, y) == powf, cbrt(x) == cbrtf, hypot(x, y) == hypotf,
    }
}

#[test]
fn double_precision_methods_give_libms_bits() {
    compare! {
        f64,
        sin(x) == sin, cos(x) == cos, tan(x) == tan, asin(x) == asin, acos(x) == acos, atan(x) == atan,
        atan2(y, x) == atan2, sinh(x) == sinh, cosh(x) == cosh, tanh(x) == tanh, exp(x) == exp, exp2(x) == exp2,
        exp_m1(x) == expm1, ln(x) == log, log2(x) == log2, log10(x) == log10, ln_1p(x) == log1p,
        powf(x, y) == pow, cbrt(x) == cbrt, hypot(x, y) == hypot,
    }
}

#[test]
fn a_merged_sine_and_cosine_equal_the_separate_ones() {
    // SAFETY: These are the C signatures, and each function only writes through its two references.
    unsafe extern "C" {
        safe fn sincos(x: f64, sine: &mut f64, cosine: &mut f64);
        safe fn sincosf(x: f32, sine: &mut f32, cosine: &mut f32);
    }
    for (x, _) in arguments() {
        if !(x as f32).is_finite() {
            continue;
        }
        let (mut double, mut single) = ((0.0, 0.0), (0.0, 0.0));
        sincos(x, &mut double.0, &mut double.1);
        sincosf(x as f32, &mut single.0, &mut single.1);
        assert_eq!(double, (libm::sin(x), libm::cos(x)));
        assert_eq!(single, (libm::sinf(x as f32), libm::cosf(x as f32)));
    }
}

/// Rapier squares with `powi(2)`. That is a multiplication, except in an unoptimised MSVC build, where it calls `powf`.
#[test]
fn a_square_is_the_same_by_every_route() {
    for (x, _) in arguments() {
        let (x, power) = black_box((x as f32, 2));
        if !x.is_nan() {
            assert_eq!(x.powi(power), x * x);
            assert_eq!(x.powf(power as f32), x * x);
        }
    }
}
