//! glTF's samplers as glium's.

use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction};
use tickstone_assets::{Filter, Sampler, Wrap};

use crate::Frame;

const MAX_ANISOTROPY: u16 = 8;

pub(super) fn gl_sampler(frame: &Frame, sampler: Sampler) -> SamplerBehavior {
    let [across, down] = sampler.wrap;
    let minify_filter = match (sampler.minify, sampler.mipmap) {
        (Filter::Nearest, None) => MinifySamplerFilter::Nearest,
        (Filter::Smooth, None) => MinifySamplerFilter::Linear,
        (Filter::Nearest, Some(Filter::Nearest)) => MinifySamplerFilter::NearestMipmapNearest,
        (Filter::Nearest, Some(Filter::Smooth)) => MinifySamplerFilter::NearestMipmapLinear,
        (Filter::Smooth, Some(Filter::Nearest)) => MinifySamplerFilter::LinearMipmapNearest,
        (Filter::Smooth, Some(Filter::Smooth)) => MinifySamplerFilter::LinearMipmapLinear,
    };
    let smooth = sampler.magnify == Filter::Smooth;
    // Anisotropy blurs pixel art on some drivers, and is ruinously slow in software.
    let anisotropic = smooth && sampler.mipmap.is_some() && !frame.settings.simple_shading && !frame.gpu.is_software();
    SamplerBehavior {
        wrap_function: (wrap_function(across), wrap_function(down), SamplerWrapFunction::Clamp),
        minify_filter,
        magnify_filter: if smooth { MagnifySamplerFilter::Linear } else { MagnifySamplerFilter::Nearest },
        depth_texture_comparison: None,
        max_anisotropy: if anisotropic { MAX_ANISOTROPY } else { 1 },
    }
}

fn wrap_function(wrap: Wrap) -> SamplerWrapFunction {
    match wrap {
        Wrap::Repeat => SamplerWrapFunction::Repeat,
        Wrap::Mirror => SamplerWrapFunction::Mirror,
        Wrap::Clamp => SamplerWrapFunction::Clamp,
    }
}
