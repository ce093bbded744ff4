//! BLS12-381 and BN254 on arkworks, over a field tuned for WebAssembly.

mod traits;

pub use traits::{Coefficient, Curve, Group, Scalar, Target};
