//! The versions of the handshake. They move apart from the versions of stored objects.

/// The first byte of a hello. The two sides agree on it before that, by the WebSocket's subprotocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// The paper's commit, open and reveal, in four round trips.
    V1 = 1,
    /// The sealed seed, one signature for each key, and extensions, in two round trips.
    V2 = 2,
}

impl Version {
    /// Oldest first.
    pub const ALL: [Self; 2] = [Self::V1, Self::V2];
}
