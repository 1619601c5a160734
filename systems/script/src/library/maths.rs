//! Script functions of numbers. They replace Rhai's own, which call the platform's maths, whose last bits
//! differ between machines.

use std::f32::consts::{PI, TAU};

use crate::api::Api;
use crate::fault::Outcome;

/// A signature, its documentation and the function.
type Unary = (&'static str, &'static str, fn(f32) -> f32);

const UNARY: &[Unary] = &[
    ("sin(x)", "The sine of an angle in radians.", libm::sinf),
    ("cos(x)", "The cosine of an angle in radians.", libm::cosf),
    ("tan(x)", "The tangent of an angle in radians.", libm::tanf),
    ("asin(x)", "The angle whose sine is `x`.", libm::asinf),
    ("acos(x)", "The angle whose cosine is `x`.", libm::acosf),
    ("atan(x)", "The angle whose tangent is `x`.", libm::atanf),
    ("sinh(x)", "The hyperbolic sine.", libm::sinhf),
    ("cosh(x)", "The hyperbolic cosine.", libm::coshf),
    ("tanh(x)", "The hyperbolic tangent.", libm::tanhf),
    ("asinh(x)", "The inverse hyperbolic sine.", libm::asinhf),
    ("acosh(x)", "The inverse hyperbolic cosine.", libm::acoshf),
    ("atanh(x)", "The inverse hyperbolic tangent.", libm::atanhf),
    ("exp(x)", "e to the power `x`.", libm::expf),
    ("ln(x)", "The natural logarithm.", libm::logf),
    ("log(x)", "The logarithm to base 10.", libm::log10f),
    ("sqrt(x)", "The square root.", f32::sqrt),
    ("floor(x)", "Rounds down; `to_int` then gives an integer.", libm::floorf),
    ("ceiling(x)", "Rounds up.", libm::ceilf),
    ("ceil(x)", "The same as `ceiling`.", libm::ceilf),
    ("round(x)", "Rounds to the nearest whole number, and halves away from zero.", libm::roundf),
    ("int(x)", "The whole part, as a float.", libm::truncf),
    ("fraction(x)", "What is left after the whole part.", |x| x - libm::truncf(x)),
    ("to_radians(degrees)", "Converts degrees to radians.", f32::to_radians),
    ("to_degrees(radians)", "Converts radians to degrees.", f32::to_degrees),
    ("to_float(x)", "Converts an integer to a float.", |x| x),
    ("wrap_angle(radians)", "The same direction as an angle from -π to π.", |x| libm::remainderf(x, TAU)),
];

pub(super) fn bind(api: &mut Api) {
    api.section("Numbers");
    api.function("PI()", "Half a turn, in radians.", || PI);
    api.function("TAU()", "A whole turn, in radians.", || TAU);
    for &(signature, doc, function) in UNARY {
        api.function(signature, doc, function);
    }
    api.function("atan(y, x)", "The angle of the point (x, y), from -π to π.", libm::atan2f);
    api.function("atan2(y, x)", "The same as `atan(y, x)`.", libm::atan2f);
    api.function("hypot(x, y)", "The distance of (x, y) from the origin.", libm::hypotf);
    api.function("log(x, base)", "The logarithm to a base.", |x: f32, base: f32| libm::logf(x) / libm::logf(base));
    api.function("**(x, power)", "", integer_power);
    api.function("**(x, power)", "Raises to a power; of two integers, gives an integer.", libm::powf);
    api.function("pow(x, power)", "Raises to a power.", libm::powf);

    // A float parameter also takes integers, so each integer version has to be registered first.
    api.function("to_int(x)", "", |n: i64| n);
    api.function("to_int(x)", "Converts to an integer, rounding towards zero.", to_int);
    api.function("abs(x)", "", |n: i64| n.checked_abs().ok_or("integer overflow in `abs`"));
    api.function("abs(x)", "The size without the sign; of an integer, an integer.", f32::abs);
    api.function("sign(x)", "", i64::signum);
    api.function("sign(x)", "-1, 0 or 1.", |x: f32| i64::from(x > 0.0) - i64::from(x < 0.0));
    api.function("min(a, b)", "", |a: i64, b: i64| a.min(b));
    api.function("min(a, b)", "The smaller; of two integers, an integer.", |a: f32, b: f32| if a <= b { a } else { b });
    api.function("max(a, b)", "", |a: i64, b: i64| a.max(b));
    api.function("max(a, b)", "The larger; of two integers, an integer.", |a: f32, b: f32| if a >= b { a } else { b });
    api.function("clamp(x, low, high)", "", clamp::<i64>);
    api.function("clamp(x, low, high)", "Keeps `x` within limits; of three integers, gives an integer.", clamp::<f32>);
    api.function("lerp(a, b, t)", "`a` at 0, `b` at 1.", |a: f32, b: f32, t: f32| a + (b - a) * t);
    api.function("move_towards(from, to, step)", "Moves by at most `step`.", move_towards);
    api.function("smoothstep(low, high, x)", "Eases from 0 at `low` to 1 at `high`.", |low: f32, high: f32, x: f32| {
        let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    });
}

fn to_int(x: f32) -> Outcome<i64> {
    // NaN fails this test too.
    if x.abs() < i64::MAX as f32 {
        return Ok(x as i64);
    }
    Err(format!("{x} does not fit in an integer").into())
}

fn move_towards(from: f32, to: f32, step: f32) -> f32 {
    if (to - from).abs() <= step {
        return to;
    }
    let signed_step = if to > from { step } else { -step };
    from + signed_step
}

fn integer_power(base: i64, power: i64) -> Outcome<i64> {
    if let Ok(power) = u32::try_from(power)
        && let Some(result) = base.checked_pow(power)
    {
        return Ok(result);
    }
    Err(format!("{base} ** {power} is not an integer that fits; make either number a float").into())
}

fn clamp<T: PartialOrd + std::fmt::Debug>(x: T, low: T, high: T) -> Outcome<T> {
    if low > high {
        Err(format!("`low` of `clamp` is above `high`: {low:?} and {high:?}").into())
    } else if x < low {
        Ok(low)
    } else if x > high {
        Ok(high)
    } else {
        Ok(x)
    }
}
