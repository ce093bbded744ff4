/** A version of the login's handshake. It is named here, since the channel may import nothing that leads to WebAssembly. */
export type Version = 1 | 2;
