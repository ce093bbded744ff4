//! Distance over the Earth, in integers.
//!
//! A place is a point on a sphere, in Earth-centred coordinates. The chord between two places grows with the distance
//! over the surface, so a policy compares squared chords. Sines come from `libm`, which is the same on every platform.

use core::f64::consts::PI;

/// The bits of each of a place's three coordinates.
pub const COORDINATE_BITS: usize = 21;
/// The sphere's radius in coordinate units, each about 6 m.
pub const RADIUS: i64 = (1 << (COORDINATE_BITS - 1)) - 1;
/// Latitudes and longitudes are kept to this many decimal places, about a centimetre.
pub const DEGREE_PLACES: u32 = 7;

const DEGREE: i64 = 10i64.pow(DEGREE_PLACES);
/// Midway between the ellipsoid's least and greatest radius of curvature, so that no distance is off by over 0.51%.
const RADIUS_MILLIMETRES: f64 = 6_367_500_000.0;

/// A place on the Earth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub(crate) lat: i64,
    pub(crate) lon: i64,
}

impl Point {
    /// Takes units of 10⁻⁷ degrees, and refuses what is off the globe.
    pub(crate) fn new(lat: i64, lon: i64) -> Option<Self> {
        let is_within = |angle: i64, degrees: i64| (-degrees * DEGREE..=degrees * DEGREE).contains(&angle);
        (is_within(lat, 90) && is_within(lon, 180)).then_some(Self { lat, lon })
    }

    pub(crate) fn from_degrees(lat: f64, lon: f64) -> Option<Self> {
        let units = |degrees: f64| degrees.is_finite().then(|| libm::round(degrees * DEGREE as f64) as i64);
        Self::new(units(lat)?, units(lon)?)
    }

    /// The latitude and the longitude.
    pub fn degrees(self) -> [f64; 2] {
        [self.lat, self.lon].map(|units| units as f64 / DEGREE as f64)
    }

    /// x, y and z, each from −[`RADIUS`] to [`RADIUS`].
    pub(crate) fn coordinates(self) -> [i64; 3] {
        let [lat, lon] = self.degrees().map(|degrees| degrees * (PI / 180.0));
        let unit = [libm::cos(lat) * libm::cos(lon), libm::cos(lat) * libm::sin(lon), libm::sin(lat)];
        unit.map(|coordinate| libm::round(coordinate * RADIUS as f64) as i64)
    }

    pub(crate) fn squared_chord_to(self, other: Self) -> i64 {
        self.coordinates().into_iter().zip(other.coordinates()).map(|(a, b)| (a - b) * (a - b)).sum()
    }
}

/// The squared chord under an arc of this length. Past half a circle, it is more than any two places have.
pub fn squared_chord(millimetres: i64) -> i64 {
    let angle = millimetres as f64 / RADIUS_MILLIMETRES;
    if angle >= PI {
        return 16 * RADIUS * RADIUS;
    }
    let chord = 2.0 * RADIUS as f64 * libm::sin(angle / 2.0);
    libm::round(chord * chord) as i64
}
