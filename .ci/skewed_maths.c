// Stands for another machine's C library. Preloaded, it moves every result of an inexact function by one last bit.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <locale.h>
#include <math.h>

// A Rust program ignores the locale until some library that it loads does this.
__attribute__((constructor)) static void adopt_locale(void) {
    setlocale(LC_ALL, "");
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

#define SKEW(name, doubles, floats, arguments) \
    double name doubles { return nextafter(REAL(name) arguments, 0); } \
    float name##f floats { return nextafterf(REAL(name##f) arguments, 0); }

#define UNARY(name) SKEW(name, (double x), (float x), (x))
#define BINARY(name) SKEW(name, (double x, double y), (float x, float y), (x, y))

UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) BINARY(atan2)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
BINARY(pow) UNARY(cbrt) BINARY(hypot) UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma)

void sincos(double x, double *sine, double *cosine) {
    *sine = sin(x);
    *cosine = cos(x);
}

void sincosf(float x, float *sine, float *cosine) {
    *sine = sinf(x);
    *cosine = cosf(x);
}
