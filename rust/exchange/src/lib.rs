//! Attribute-based key exchange: credentials and the login handshake.
