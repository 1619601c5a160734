//! As much of GLSL's types as it takes to tell where an integer is used as a float.

/// Replaces `texelFetch` on a buffer. GLSL ES does not let a built-in function be overloaded.
pub(super) const FETCH: &str = "tickstone_fetch";

/// Built-in functions whose arguments and result are all of floats.
const FLOAT_FUNCTIONS: &str = "radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh pow exp log \
    exp2 log2 sqrt inversesqrt floor trunc round roundEven ceil fract mod modf mix step smoothstep length distance dot \
    cross normalize faceforward reflect refract matrixCompMult outerProduct transpose determinant inverse dFdx dFdy \
    fwidth";

#[derive(Clone, PartialEq)]
pub(super) enum Type<'a> {
    /// A scalar, vector or matrix of floats.
    Float,
    /// This many signed or unsigned integers.
    Integer(usize),
    Sampler(&'a str),
    Struct(&'a str),
    Array(Box<Type<'a>>),
    /// A boolean, `void`, or what could not be worked out. Nothing is converted to it or from it.
    Other,
}

impl<'a> Type<'a> {
    /// The built-in type of that name.
    pub fn named(name: &'a str) -> Option<Self> {
        let stem = name.trim_end_matches(['2', '3', '4', 'x']);
        let size = name[stem.len()..].parse().unwrap_or(1);
        let has_size = stem != name;
        match stem {
            "float" if !has_size => Some(Self::Float),
            "vec" | "mat" if has_size && !name.ends_with('x') => Some(Self::Float),
            "int" | "uint" if !has_size => Some(Self::Integer(1)),
            "ivec" | "uvec" if size > 1 => Some(Self::Integer(size)),
            "bool" | "void" if !has_size => Some(Self::Other),
            "bvec" if size > 1 => Some(Self::Other),
            _ => {
                let shape = name.trim_start_matches(['i', 'u']).strip_prefix("sampler")?;
                ["2D", "3D", "Cube", "Buffer"]
                    .iter()
                    .any(|known| shape.starts_with(known))
                    .then_some(Self::Sampler(name))
            }
        }
    }

    pub fn of_number(text: &str) -> Self {
        let is_hexadecimal = text.contains(['x', 'X']);
        if !is_hexadecimal && text.contains(['.', 'e', 'E']) { Self::Float } else { Self::Integer(1) }
    }

    pub fn of_built_in_variable(name: &str) -> Self {
        match name {
            "gl_FragCoord" | "gl_FragDepth" | "gl_PointCoord" | "gl_PointSize" | "gl_Position" => Self::Float,
            "gl_InstanceID" | "gl_VertexID" => Self::Integer(1),
            _ => Self::Other,
        }
    }

    /// What indexing it gives.
    pub fn element(self) -> Self {
        match self {
            Self::Array(element) => *element,
            Self::Integer(_) => Self::Integer(1),
            other => other,
        }
    }

    /// The result of arithmetic on the two.
    pub fn with(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Float, _) | (_, Self::Float) => Self::Float,
            (Self::Integer(one), Self::Integer(other)) => Self::Integer(*one.max(other)),
            _ => Self::Other,
        }
    }
}

/// A function, or a struct's constructor.
#[derive(Clone)]
pub(super) struct Signature<'a> {
    pub parameters: Vec<Type<'a>>,
    pub result: Type<'a>,
}

impl<'a> Signature<'a> {
    /// The form of a built-in function that a desktop compiler would choose for these arguments.
    pub fn built_in(name: &str, arguments: &[Type<'a>]) -> Self {
        let all = |kind: &Type<'a>| vec![kind.clone(); arguments.len()];
        let common = arguments.iter().fold(Type::Integer(1), |common, argument| common.with(argument));
        let sampler = if let Some(Type::Sampler(sampler)) = arguments.first() { sampler } else { "" };
        let texel = match sampler.chars().next() {
            Some('i' | 'u') => Type::Integer(4),
            Some(_) => Type::Float,
            None => Type::Other,
        };

        let (parameters, result) = match name {
            "abs" | "sign" | "min" | "max" | "clamp" => (all(&common), common),
            "equal" | "notEqual" | "lessThan" | "lessThanEqual" | "greaterThan" | "greaterThanEqual" => {
                (all(&common), Type::Other)
            }
            "texture" | "texture2D" | "textureCube" | "textureLod" | "textureGrad" | "textureProj" => {
                (all(&Type::Float), texel)
            }
            "texelFetch" | FETCH | "textureOffset" | "textureLodOffset" => (Vec::new(), texel),
            "textureSize" if sampler.contains("3D") || sampler.contains("Array") => (Vec::new(), Type::Integer(3)),
            "textureSize" => (Vec::new(), Type::Integer(2)),
            _ if FLOAT_FUNCTIONS.split(' ').any(|known| known == name) => (all(&Type::Float), Type::Float),
            _ => (Vec::new(), Type::Other),
        };
        Self { parameters, result }
    }

    /// How many of the arguments a call would convert, or `None` if they do not fit.
    pub fn conversions(&self, arguments: &[Type<'a>]) -> Option<usize> {
        if arguments.len() != self.parameters.len() {
            return None;
        }
        let mut count = 0;
        for pair in arguments.iter().zip(&self.parameters) {
            match pair {
                (Type::Integer(_), Type::Float) => count += 1,
                (Type::Other, _) => {}
                (argument, parameter) if argument != parameter => return None,
                _ => {}
            }
        }
        Some(count)
    }
}
