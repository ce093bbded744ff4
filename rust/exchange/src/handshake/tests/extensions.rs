//! The offer's extensions, as a server that follows no rules may write them.

use abke_curves::Bn254;
use abke_wire::{Code, Result, Writer, block_on};

use super::{AUDIENCE, Site};
use crate::ServerIdentity;
use crate::ase::Ibe;
use crate::handshake::client::{ExpectOffer, Offered};
use crate::handshake::conversation::Step;
use crate::handshake::{Version, agreement, offer};
use crate::tests::{NOW, assert_fails, issuer, rng};

type Listed<'a> = &'a [(u32, &'a [u8])];

const ONE_PAGE: &[u8] = b"\0\0\0\x01\0\0\0\x13https://app.example";

/// How a client takes an offer with the extensions `sent`, whose signature is on one with those `signed`.
fn read(sent: Listed, signed: Listed) -> Result<Offered> {
    let rng = &mut rng("extensions");
    let site = Site::new(Version::V2, &[&block_on(issuer::<Ibe<Bn254>>("gov", rng))], "adult");
    let plain = Writer::collect(|writer| block_on(site.demand()).offer.write(writer));
    let terms = |listed: Listed| {
        Writer::collect(|writer| {
            writer
                .raw(&plain[..plain.len() - 4])
                .list(listed, |writer, (number, body)| _ = writer.u32(*number).bytes(body));
        })
    };
    let identity = ServerIdentity::create(rng);
    let client = ExpectOffer::new(Some(identity.public_key()), rng);
    let (mut conversation, share) = agreement::answer_hello(Version::V2, &client.hello(Version::V2).message, rng)?;
    let signature = identity.sign(&offer::signed_digest(Version::V2, &conversation.transcript(), &terms(signed)));
    let body = [&terms(sent)[..], &[1], &signature].concat();
    client.read_offer(Version::V2, &[share, conversation.seal(Step::Offer, &body)?].concat(), AUDIENCE, NOW)
}

#[test]
fn the_pages_are_read_and_signed() {
    let pages: Listed = &[(1, ONE_PAGE)];
    let client = read(pages, pages).unwrap();
    assert_eq!(client.offer().extensions.pages, ["https://app.example"]);
    assert_eq!(client.offer().check_readable(), Ok(()));
    assert_fails(read(pages, &[]), Code::PeerMisbehaved, "pinned");
    assert_fails(read(&[], pages), Code::PeerMisbehaved, "pinned");
}

#[test]
fn an_unknown_extension_is_declined() {
    let lists: [Listed; 3] = [&[(99, b"")], &[(0, b"?"), (1, ONE_PAGE)], &[(1, ONE_PAGE), (u32::MAX, b"anything")]];
    for listed in lists {
        assert_fails(read(listed, listed).unwrap().offer().check_readable(), Code::UnsupportedVersion, "Upgrade");
    }
}

#[test]
fn a_malformed_list_is_refused() {
    let padded = [ONE_PAGE, &[0]].concat();
    let lists: [Listed; 4] =
        [&[(1, ONE_PAGE), (1, ONE_PAGE)], &[(99, b""), (1, ONE_PAGE)], &[(1, &ONE_PAGE[..9])], &[(1, &padded)]];
    for listed in lists {
        assert_fails(read(listed, listed), Code::PeerMisbehaved, "broke the protocol");
    }
}
