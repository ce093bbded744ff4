// Every way to hand `abke/hazmat` the bytes of a point. Each reader is a function of those bytes.

function groupReaders(curve, group) {
  const g = group.toLowerCase();
  const among = (point) => [curve[g], curve[g], point, curve[g]];
  const pair = (point) => (group === "G1" ? [point, curve.g2] : [curve.g1, point]);
  return {
    sum: (point) => curve[`${g}Sum`](among(point)),
    mul: (point) => curve[`${g}Mul`](point, 0n),
    mulMany: (point) => curve[`${g}MulMany`](among(point), [1n, 2n, 3n, 4n]),
    combine: (point) => curve[`${g}Combine`](among(point), [1n, 1n, 0n, 1n]),
    pairing: (point) => curve.pairing(...pair(point)),
    pairingProduct: (point) => curve.pairingProduct(among(point).map(pair)),
    pairingCheck: (point) => curve.pairingCheck([pair(point)]),
    fromBytes: (point) => curve[group].fromBytes(point),
    fromBytesMany: (point) => curve[group].fromBytesMany(among(point)),
  };
}

function signatureReaders({ signatures: { keygen, sign, verify, verifyMany }, g1, G1 }, group) {
  const { publicKey, secretKey } = keygen();
  const claim = { publicKey, message: g1, signature: sign(secretKey, g1) };
  const readers =
    group === "G1"
      ? { sign: (point) => sign(secretKey, point) }
      : { "verify, the identity": (point) => verify(point, G1.identity.toBytes(), g1) };
  for (const part of group === "G1" ? ["message", "signature"] : ["publicKey"]) {
    readers[`verify, ${part}`] = (point) => verify(...Object.values({ ...claim, [part]: point }));
    readers[`verifyMany, ${part}`] = (point) => verifyMany([claim, { ...claim, [part]: point }]);
  }
  return readers;
}

/** Where the group's first and last points are in a key or a ciphertext, whose points lie together from `start`. */
function placesIn(bytes, start, curve, group) {
  const places = [];
  for (let at = start; at < bytes.length; at += curve.g1.length) {
    try {
      curve[group].fromBytes(bytes.subarray(at, at + curve[group.toLowerCase()].length));
      places.push(at);
    } catch {}
  }
  return places.filter((_, index) => index === 0 || index === places.length - 1);
}

function aseReaders(curve, group, scheme) {
  const ase = curve[scheme];
  const master = ase.setup(1);
  const { publicKey, secretKey } = ase.certify(master, [true]);
  const labels = [[new Uint8Array(16), new Uint8Array(16)]];
  const ciphertext = ase.encrypt(master.publicKey, publicKey, labels);
  const uses = [
    ["certify, master key", master.publicKey, 4, (key) => ase.certify({ ...master, publicKey: key }, [true])],
    ["verify, master key", master.publicKey, 4, (key) => ase.verify(key, publicKey)],
    ["encrypt, master key", master.publicKey, 4, (key) => ase.encrypt(key, publicKey, labels)],
    ["verify, public key", publicKey, 5, (key) => ase.verify(master.publicKey, key)],
    ["encrypt, public key", publicKey, 5, (key) => ase.encrypt(master.publicKey, key, labels)],
    ["decrypt, secret key", secretKey, 6, (key) => ase.decrypt(key, ciphertext)],
    ["unlink", secretKey, 6, (key) => ase.unlink(key)],
    ["project", secretKey, 6, (key) => ase.project(key, [0])],
    ["decrypt, ciphertext", ciphertext, 0, (bytes) => ase.decrypt(secretKey, bytes)],
  ];
  const readers = uses.flatMap(([name, bytes, start, use]) =>
    placesIn(bytes, start, curve, group).map((at) => [
      `${scheme}.${name}, byte ${at}`,
      (point) => use(Uint8Array.of(...bytes.subarray(0, at), ...point, ...bytes.subarray(at + point.length))),
    ]),
  );
  return Object.fromEntries(readers);
}

/** The names of the readers that do not refuse all these points as outside their group. */
export function readersThatAccept(curve, group, points) {
  const readers = {
    ...groupReaders(curve, group),
    ...signatureReaders(curve, group),
    ...aseReaders(curve, group, "elh"),
    ...aseReaders(curve, group, "ibe"),
  };
  const refuses = (read, point) => {
    try {
      read(point);
      return false;
    } catch (error) {
      return error.code === "MALFORMED";
    }
  };
  return Object.keys(readers).filter((name) => !points.every((point) => refuses(readers[name], point)));
}

/** A point of the group's curve that is outside the group: half of all x give one. */
export function strayPoint(curve, group) {
  const generator = curve[group.toLowerCase()];
  const candidates = Array.from({ length: 64 }, (_, index) => generator.with(-1, generator.at(-1) ^ index));
  return candidates.find((bytes) => {
    try {
      curve[group].fromBytes(bytes);
      return false;
    } catch (error) {
      return error.message.includes("outside the group");
    }
  });
}
