/** What the labels of the tables mean, for the page and for the written results. */

/** A label, its meaning, and how it shows in a table if not as it stands. */
type Term = [label: string, meaning: string, pattern?: RegExp];

const TERMS: Term[] = [
  [
    "P",
    "The time of one BLS12-381 pairing by the library mcl-wasm, taken just before and after each round. It takes out most of the machine's own speed.",
    /\d P\b/,
  ],
  ["±", "Half the distance between the quartiles of the rounds, as a part of their median.", /±/],
  ["paper", "What the paper reports, for its own program and machine.", /paper:/],
  ["kcycles", "Thousands of the processor's cycles. The time beside them is at the paper's clock rate."],

  ["Age gate", "A login that checks a date of birth, and that a country is one of 27 among 32."],
  ["Paper's login", "The largest of Kolesnikov and others (2016): 200 bits and 100,000 AND gates."],
  [
    "ten at once",
    "Ten logins start together. The paper's figure is a model, which divides its time to verify by 5.4 and leaves out garbling.",
  ],
  ["IBE", "The login scheme that is built on identity-based encryption. The other rows use the default, ELH."],
  ["server CPU, client CPU", "All the processor time of that side's process, for one login.", /(server|client) CPU/],
  ["wait", "The time from the call of connect to the last session."],
  ["first load", "Starting the WebAssembly and checking the credential, which is done once."],
  ["bits", "How many bits of a credential the policy reads."],
  [
    "AND gates, ANDs",
    "The size of the policy as a circuit. Its other gates cost nothing on the wire.",
    /AND gates|ANDs/,
  ],
  ["client sends, server sends", "The bytes of the handshake in each direction.", /(client|server) sends/],
  ["client unlinks", "The client makes a copy of its credential that no two logins share."],
  [
    "server verifies, garbles, encrypts",
    "The server checks that copy, and hides the policy's circuit so that only it can run it. This is timed by the client, so it includes the transfer, and garbling only if none was ready.",
  ],
  ["client evaluates, checks", "The client runs the circuit, and checks that the server made it honestly."],
  [
    "peak memory, server memory",
    "The most resident memory of the client's or the server's process, above what it had before the case began.",
    /(peak|server) memory/,
  ],
  ["sign, verify", "Making and checking one signature of a credential, or ten in one batch.", /^(sign|verify)/m],

  ["attribute", "One fact that a key holds and a policy can ask for. Here each is a flag.", /\d attributes?/],
  ["seen before", "abke has met these attributes, and keeps what it has computed for each."],
  [
    "new",
    "No attribute is used twice, so each is hashed to the curve. Another process makes the key and the file to decrypt.",
    /, new$/m,
  ],
  [
    "set-up",
    "Making an authority, which is the same work bare and as called. With a small universe it lists two attributes for each flag, true and false, and with any it adds the points that delegation needs.",
  ],
  ["keygen", "Making a secret key."],
  [
    "encrypt, decrypt",
    "Encrypting and decrypting. Unless it is bare, decryption encrypts again and compares, which is the defence against chosen ciphertexts. So a placement that slows one slows the other.",
    /\b(en|de)crypt\b/,
  ],
  [
    "bare",
    "The scheme as a paper gives it: on decoded points, with the policy compiled ahead, and with no defence against chosen ciphertexts. The package does not offer it.",
    /bare (keygen|encrypt|decrypt)/,
  ],
  ["as called", "The package's own functions, from the policy's text to the file's bytes and back, with every check."],
  ["load key", "Reading a stored key, and checking that its authority issued it."],
  ["public key, secret key", "Their stored sizes. A secret key holds a copy of the public key.", /(public|secret) key/],
  ["header", "The part of an encrypted file that holds the policy and the scheme's points."],
  ["key in, ciphertext in", "How many points of that group a secret key or a ciphertext has.", /(key|ciphertext) in G/],
  [
    "ac17, ac17-lu",
    "Agrawal and Chase's scheme of 2017, with a small universe and with a large one. The second is abke's default.",
    /ac17/,
  ],
  [
    "wat11-i, wat11-iv",
    "Waters's scheme of 2011, with a small universe and with a large one. wat11-iv-g2 has its attributes in G2.",
    /wat11/,
  ],
  ["rw13", "Rouselakis and Waters's scheme of 2013, with a large universe."],
  [
    "OE, OK, OD",
    "The placement, which says in which group each point lives: optimised for encryption, for key generation or for decryption.",
    /\bO[EKD]\b/,
  ],
  [
    "universe",
    "A small one lists every attribute in the public key. A large one takes any name.",
    /universe|ac17|wat11|rw13/,
  ],
  ["goals", "The values of the option optimize that pick this placement.", /\bgoals?\b/i],

  [
    "outsource",
    "Splitting a key, once, into a transform key for a proxy and a retrieval key for its holder.",
    /outsource|(transform|retrieval) key/,
  ],
  ["transform", "The proxy's work on a file, which turns its header into a short header."],
  ["last step", "What is then left for the holder to do."],
  ["local decrypt", "Decrypting with no proxy."],

  ["abke", "This package."],
  ["bare WebCrypto", "AES-256-GCM by the platform, in calls of 1 MiB."],
  ["times WebCrypto", "abke's time over that one's."],
  ["mcl-wasm, noble", "Two other libraries: mcl in WebAssembly, and @noble/curves in JavaScript.", /mcl|noble/],
  ["stock arkworks", "The Rust library that abke builds on, unchanged, in WebAssembly."],
  [
    "G1, G2, GT",
    "A curve's three groups. G1 has the short, fast points, G2 the longer ones, and GT the results of pairings.",
    /\bG[12T]\b/,
  ],
  [
    "pairing",
    "The costliest operation on a curve, which takes a point of G1 and one of G2 to GT. Several in one product share part of the work.",
    /pairing/i,
  ],
  [
    "on bytes, decoded",
    "Whether a call reads, checks and writes compressed bytes, or takes and gives elements that stay decoded.",
    /^(on bytes|decoded)$/m,
  ],
  ["speed", "How many times as fast the decoded call is.", /^speed$/m],
  ["fresh, repeated", "Whether the point of G2 is new in each pairing, or is the same.", /(fresh|repeated) G2/],
  ["multiplication", "A point times a secret number. In GT that is called a power."],
  ["each of", "The time for one, when so many are asked for together."],
  ["VBE, FBE", "One multiplication or power: of any base, and of a fixed base with a table made ahead.", /[VF]BE/],
  [
    "TBE, MBE",
    "A sum of two multiples. RELIC has two functions for that, and abke one, which both columns time.",
    /[TM]BE/,
  ],
  ["hash", "Mapping some bytes to a point."],
  ["U, K", "The operand is unknown, or is known and has a table made ahead.", /, [UK]$/m],
  ["time", "The time for one operation.", /^time$/m],

  [
    "|t|",
    "As in dudect, two classes of input are timed in random order, the slowest calls are cropped at six levels, and this is the largest Welch's t.",
    /\|t\|/,
  ],
  [
    "left open",
    "The connections, logins and sessions that the server still holds at the end, and each socket or timer that outlives it in either process.",
  ],
  [
    "heap, other",
    "The live JavaScript heap of the main thread, and the resident memory outside it, where the WebAssembly and the workers are.",
    /(heap|other) growth/,
  ],
];

/** The labels and meanings of the terms that occur in this text. */
export function termsIn(text: string): [string, string][] {
  return TERMS.filter(([label, , pattern]) => (pattern ?? new RegExp(`\\b${label}\\b`)).test(text)).map(
    ([label, meaning]) => [label, meaning],
  );
}
