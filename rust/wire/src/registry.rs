//! The numbers that name kinds, curves and schemes. They come from `registry.json`, which TypeScript shares.

/// An enum whose variants each have a byte in stored forms and a name in the API.
macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $byte:literal $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $(#[doc = $text] $variant = $byte,)* }

        impl $name {
            /// The name in the API and in messages.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            /// The variant of that name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }

            /// The variant that a stored byte stands for.
            pub fn from_byte(byte: u8) -> Option<Self> {
                match byte { $($byte => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/registry.rs"));

impl Kind {
    /// The newest format of this kind that this release reads. Each kind counts its own, from 1.
    pub fn newest_version(self) -> u8 {
        newest_version(self)
    }
}

numbered! {
    /// Which group each component of a scheme lives in.
    Placement {
        Only = 0 "only",
        Encrypt = 1 "OE",
        Keygen = 2 "OK",
        Decrypt = 3 "OD",
    }
}
