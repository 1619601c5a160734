//! Font files.

use tickstone_data::Diagnostic;

use crate::Bytes;

/// A TrueType or OpenType font that is known to parse. From a font collection, only the first font is used.
#[derive(Clone, Debug)]
pub struct Font(Bytes);

impl Font {
    /// Checks the font's tables.
    #[doc(hidden)]
    pub fn from_bytes(bytes: impl Into<Bytes>) -> Result<Self, Diagnostic> {
        let bytes = bytes.into();
        let face = ttf_parser::Face::parse(&bytes, 0).map_err(|error| unusable(&error.to_string()))?;
        let tables = face.tables();
        if tables.glyf.is_none() && tables.cff.is_none() && tables.cff2.is_none() {
            return Err(unusable("its outlines are missing or cut short"));
        }
        Ok(Self(bytes))
    }

    /// The file's content.
    #[doc(hidden)]
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Glyphs and metrics. This reads the table directory each time, so keep it for a whole line of text.
    #[doc(hidden)]
    pub fn face(&self) -> ttf_parser::Face<'_> {
        ttf_parser::Face::parse(&self.0, 0).expect("it parsed when the font was made")
    }

    /// The name of the family, such as "Fira Sans", if the file gives one in Unicode.
    pub fn family(&self) -> Option<String> {
        for name in self.face().names() {
            if name.name_id == ttf_parser::name_id::FAMILY
                && let Some(family) = name.to_string()
            {
                return Some(family);
            }
        }
        None
    }
}

fn unusable(reason: &str) -> Diagnostic {
    Diagnostic::error(format!("the font cannot be used: {reason}")).help("use a TTF or OTF file with outlines")
}
