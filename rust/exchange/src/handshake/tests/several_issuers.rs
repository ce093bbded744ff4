use std::collections::BTreeSet;
use std::rc::Rc;

use abke_curves::{Bls12_381, Bn254, Group};
use abke_garble::Label;
use abke_wire::{Code, Reader, Rng, Writer, block_on};
use serde_json::{Value, json};
use subtle::Choice;

use super::{Cheat, Site, bit_of, in_each_version, splice};
use crate::ase::{Ase, Bits, Elh, ElhSecret, G1, Ibe, Key, Pads, PublicKey, SealedLabels};
use crate::handshake::Version;
use crate::tests::{assert_fails, issue, issuer, rng, statement};
use crate::{Credential, Issuer, Origin, link_digest};

logins!(
    only_credentials_with_one_link_are_chosen,
    two_subjects_cannot_pool_credentials,
    unlinked_or_delegated_credentials_cannot_be_forced,
    each_credential_has_coins_of_its_own,
    one_subject_cannot_mix_two_from_one_issuer,
    linked_credentials_log_in,
);

const POLICY: &str = "gov.adult and uni.student";

async fn linked<A: Ase>(
    issuer: &Issuer<A>,
    values: Value,
    subject: &str,
    epoch: &str,
    rng: &mut Rng,
) -> Rc<Credential<A>> {
    let link = Some(link_digest(&["eu", subject, epoch]));
    Rc::new(issuer.issue(statement(issuer, values, link), rng).await.unwrap())
}

async fn linked_credentials_log_in<A: Ase>(version: Version) {
    let rng = &mut rng("linked");
    let (gov, uni) = (issuer::<A>("gov", rng).await, issuer::<A>("uni", rng).await);
    let adult = linked(&gov, json!({ "adult": true }), "alice", "1", rng).await;
    let student = linked(&uni, json!({ "student": true }), "alice", "1", rng).await;
    Site::new(version, &[&uni, &gov], POLICY).login(&[&student, &adult]).await.unwrap();
    Site::new(version, &[&uni, &gov], "uni.student").login(&[&student]).await.unwrap();
}

async fn only_credentials_with_one_link_are_chosen<A: Ase>(version: Version) {
    let rng = &mut rng("links");
    let (gov, uni) = (issuer::<A>("gov", rng).await, issuer::<A>("uni", rng).await);
    let adult = linked(&gov, json!({ "adult": true }), "alice", "1", rng).await;
    let others = [
        linked(&uni, json!({ "student": true }), "bob", "1", rng).await,
        linked(&uni, json!({ "student": true }), "alice", "2", rng).await,
        issue(&uni, json!({ "student": true }), rng).await,
    ];
    let student = linked(&uni, json!({ "student": true }), "alice", "1", rng).await;
    let delegate = Rc::new(student.delegate(&["student"], rng).await.unwrap());

    let mut site = Site::new(version, &[&gov, &uni], POLICY);
    let (client, _) = site.offered().await;
    for other in others.iter().chain([&delegate]) {
        assert_fails(site.choose(&client, &[&adult, other]).await, Code::NotSatisfied, "one link");
    }
    let unlinked = issue(&gov, json!({ "adult": true }), rng).await;
    assert_fails(site.choose(&client, &[&unlinked, &others[2]]).await, Code::NotSatisfied, "one link");
    assert!(site.choose(&client, &[&others[0], &unlinked, &adult, &others[1], &student]).await.is_ok());
}

async fn two_subjects_cannot_pool_credentials<A: Ase>(version: Version) {
    let rng = &mut rng("pool");
    let (gov, uni) = (issuer::<A>("gov", rng).await, issuer::<A>("uni", rng).await);
    let adult = linked(&gov, json!({ "adult": true }), "alice", "1", rng).await;
    let student = linked(&uni, json!({ "student": true }), "bob", "1", rng).await;
    let mut site = Site::new(version, &[&gov, &uni], POLICY);
    let selection = site.force(&[&adult, &student]).await;
    let words = if A::HAS_SERIAL { "did not prove" } else { "not linked" };
    assert_fails(site.admits(selection).await, Code::PeerMisbehaved, words);
}

/// `key`, made to claim the bits at `indices`. An IBE key that has no link has no serial, and its signature does not
/// say which bits it has. So each bit that it lacks is taken, with its secret, from `donor`.
async fn stretch<A: Ase>(key: &Key<A>, donor: &Key<A>, indices: &[usize]) -> Key<A> {
    if let Some(whole) = key.project(indices) {
        return whole;
    }
    let (mut secret, mut bits) = (Writer::new(), Vec::new());
    for &index in indices {
        let bit = key.project(&[index]).or_else(|| donor.project(&[index])).unwrap();
        A::write_secret(&bit.secret, &mut secret).await;
        bits.extend(bit.bits);
    }
    let public = PublicKey { indices: indices.to_vec(), ..key.public.clone() };
    let secret = A::read_secret(&mut Reader::new(&secret.finish(), "secret"), &public, Origin::Checked).await;
    Key { public, bits, secret: secret.unwrap() }
}

/// The client skips its own check of the links. It also has the linked credentials, to borrow serials from.
async fn unlinked_or_delegated_credentials_cannot_be_forced<A: Ase>(version: Version) {
    let rng = &mut rng("forced");
    let (gov, uni) = (issuer::<A>("gov", rng).await, issuer::<A>("uni", rng).await);
    let adult = linked(&gov, json!({ "adult": true }), "alice", "1", rng).await;
    let student = linked(&uni, json!({ "student": true }), "alice", "1", rng).await;
    let unlinked_adult = issue(&gov, json!({ "adult": true }), rng).await;
    let unlinked_student = issue(&uni, json!({ "student": true }), rng).await;
    let delegated_adult = adult.delegate(&["adult"], rng).await.unwrap();
    let delegated_student = student.delegate(&["student"], rng).await.unwrap();

    let mut site = Site::new(version, &[&gov, &uni], POLICY);
    let mut force = async |shown: [&Credential<A>; 2]| {
        let (mut selection, randomiser) = (site.force(&[&adult, &student]).await, abke_curves::Scalar::random(rng));
        for (place, donor) in [&adult, &student].into_iter().enumerate() {
            let key = stretch(&shown[place].key, &donor.key, &selection.program.indices()[place]).await;
            selection.keys[place] = key.unlink(&randomiser).await;
        }
        site.admits(selection).await
    };
    let words = if A::HAS_SERIAL { "did not prove" } else { "not linked" };
    let pairs = [
        [&*adult, &*unlinked_student],
        [&*adult, &delegated_student],
        [&*unlinked_adult, &*unlinked_student],
        [&delegated_adult, &delegated_student],
    ];
    // With serials, one key that has none is enough to fail, and each login is slow.
    for shown in pairs.into_iter().take(if A::HAS_SERIAL { 2 } else { pairs.len() }) {
        assert_fails(force(shown).await, Code::PeerMisbehaved, words);
    }
}

/// A dishonest issuer can certify a copy of another's elements. If both keys were encrypted to with the same coins,
/// what one header gave away would hold for the other.
async fn each_credential_has_coins_of_its_own<A: Ase>(version: Version) {
    let (gov, uni) = (issuer::<A>("gov", &mut rng("gov")).await, issuer::<A>("uni", &mut rng("uni")).await);
    let adult = linked(&gov, json!({ "adult": true }), "alice", "1", &mut rng("same")).await;
    let student = linked(&uni, json!({ "student": true }), "alice", "1", &mut rng("same")).await;
    let mut site = Site::new(version, &[&gov, &uni], POLICY);
    let selection = site.force(&[&adult, &student]).await;
    assert_eq!(selection.keys[0].public.elements[0], selection.keys[1].public.elements[0]);

    let cheat = site.cheat(selection).await.unwrap();
    let points: Vec<_> = cheat.challenge[..2 * A::HEADER_BYTES].chunks(G1::<A>::BYTES).collect();
    assert_eq!(points.iter().collect::<BTreeSet<_>>().len(), points.len());
}

/// The ledger allows one credential for each link, so a second has another epoch.
async fn one_subject_cannot_mix_two_from_one_issuer<A: Ase>(version: Version) {
    let rng = &mut rng("epochs");
    let gov = issuer::<A>("gov", rng).await;
    let old = linked(&gov, json!({ "student": true }), "alice", "1", rng).await;
    let new = linked(&gov, json!({ "adult": true }), "alice", "2", rng).await;
    let mut site = Site::new(version, &[&gov], "adult and student");
    let mut selection = site.force(&[&new]).await;
    let key = splice(&new.key, &old.key, bit_of(&gov, "student")).await;
    selection.keys = vec![key.project(&selection.program.indices()[0]).unwrap()];
    assert_fails(site.admits(selection).await, Code::PeerMisbehaved, "");
}

/// Why the ledger is needed: under one u, a holder takes g from one credential and h from another, and with them
/// the 0 bits of the first and the 1 bits of the second.
#[test]
fn two_credentials_under_one_u_would_mix() {
    in_each_version(async |version| {
        let rng = &mut rng("one u");
        let gov = issuer::<Elh<Bls12_381>>("gov", rng).await;
        let old = linked(&gov, json!({}), "alice", "1", rng).await;
        let new = linked(&gov, json!({ "adult": true, "student": true }), "alice", "1", rng).await;
        let mut site = Site::new(version, &[&gov], "adult and not student");
        let mut selection = site.force(&[&new]).await;

        let zeros = new.key.public.indices.iter().filter(|&&index| !new.bit(index) || index == bit_of(&gov, "student"));
        let mut key = new.key.project(&new.key.public.indices).unwrap();
        for &index in zeros {
            key = splice(&key, &old.key, index).await;
        }
        (key.public.elements[0], key.public.signatures[0]) = (old.key.public.elements[0], old.key.public.signatures[0]);
        selection.keys = vec![key.project(&selection.program.indices()[0]).unwrap()];
        site.admits(selection).await.unwrap();
    });
}

/// Two issuers who kept their z would look for z₂·Z₁ = z₁·Z₂, which a common randomiser preserves.
#[test]
fn ibe_keys_are_unlinked_apart() {
    block_on(async {
        let version = Version::V2;
        type A = Ibe<Bls12_381>;
        let (gov, uni) = (issuer::<A>("gov", &mut rng("gov")).await, issuer::<A>("uni", &mut rng("uni")).await);
        let adult = linked(&gov, json!({ "adult": true }), "alice", "1", &mut rng("one z")).await;
        let student = linked(&uni, json!({ "student": true }), "alice", "1", &mut rng("one z")).await;
        assert_eq!(adult.key.public.elements, student.key.public.elements);

        let mut site = Site::new(version, &[&gov, &uni], POLICY);
        let (client, _) = site.offered().await;
        let keys = site.choose(&client, &[&adult, &student]).await.unwrap().keys;
        assert_ne!(keys[0].public.elements, keys[1].public.elements);
    });
}

/// GenCert*: two keys with one public key, for these bits and for their opposites.
trait Forger: Ase {
    async fn both_ways(issuer: &Issuer<Self>, bits: [Bits; 2], link: &[u8; 32]) -> [Key<Self>; 2];
}

impl Forger for Ibe<Bn254> {
    async fn both_ways(issuer: &Issuer<Self>, bits: [Bits; 2], _: &[u8; 32]) -> [Key<Self>; 2] {
        let (secret, master) = (issuer.master_secret(), issuer.key().master());
        bits.map(|bits| block_on(Key::certify(&secret, master, &bits, None, &mut rng("one z"))).unwrap())
    }
}

impl Forger for Elh<Bls12_381> {
    async fn both_ways(issuer: &Issuer<Self>, bits: [Bits; 2], link: &[u8; 32]) -> [Key<Self>; 2] {
        let mut elements: Vec<G1<Self>> = Self::bases(&[0; 32], Some(link));
        elements[1] = elements[0];
        let secret = || ElhSecret::random(&elements, bits[0].values().len(), &mut rng("logs"));
        let elements = [&elements[..], &secret().bit_elements(bits[0].values(), &1u64.into()).await].concat();
        let signatures = issuer.master_secret().0.sign(&Self::messages(bits[0].indices(), &elements)).await.unwrap();
        assert!(!signatures.iter().any(Group::is_identity));
        let public = PublicKey { indices: bits[0].indices().to_vec(), elements, signatures };
        bits.each_ref().map(|bits| Key { public: public.clone(), bits: bits.values().to_vec(), secret: secret() })
    }
}

/// What a cheat can read of one group: its encrypted labels, those that its keys open, and its gates.
struct Opened {
    sealed: Vec<SealedLabels>,
    labels: Vec<Label>,
    bits: Vec<Choice>,
    garbled: Vec<u8>,
}

async fn open_groups<A: Ase>(cheat: &Cheat<A>, keys: [&Key<A>; 2]) -> Vec<Opened> {
    let mut reader = Reader::new(&cheat.challenge, "challenge");
    let shared = keys.map(|key| block_on(A::decapsulate(key, reader.raw(A::HEADER_BYTES).unwrap())).unwrap());
    let groups = cheat.program.groups.iter().enumerate().map(|(number, group)| {
        let sealed: Vec<SealedLabels> = group.inputs.iter().map(|_| reader.array().unwrap()).collect();
        let bits: Vec<_> = group.inputs.iter().map(|input| keys[input.place].bits[input.position]).collect();
        let labels = group.inputs.iter().enumerate().map(|(wire, input)| {
            let pads = Pads::new(&cheat.transcript, input.place, number);
            pads.open(input.index, bits[wire], &shared[input.place][input.position], &sealed[wire])
        });
        Opened {
            labels: labels.collect(),
            sealed,
            bits,
            garbled: reader.raw(group.plan().garbled_bytes()).unwrap().to_vec(),
        }
    });
    groups.collect()
}

/// The holder of gov's secret key is no student. It learns the offset of each group that reads gov, and tries to turn
/// its `student` label over with that, or with what the two groups' ciphertexts of that bit XOR to.
async fn one_issuer_cannot_speak_for_another<A: Forger>(version: Version) {
    let rng = &mut rng("rogue");
    let (gov, uni) = (issuer::<A>("gov", rng).await, issuer::<A>("uni", rng).await);
    let link = link_digest(&["eu", "mallory", "1"]);
    let from_uni = linked(&uni, json!({}), "mallory", "1", rng).await;
    let honest = linked(&gov, json!({ "adult": true }), "mallory", "1", rng).await;
    let bits = [false, true].map(|flip| {
        Bits::select(&(0..honest.key.bits.len()).map(|index| honest.bit(index) ^ flip).collect::<Vec<_>>(), |_| true)
    });
    let forged = A::both_ways(&gov, bits, &link).await;

    let mut site = Site::new(version, &[&gov, &uni], "uni.student and (gov.adult or uni.student)");
    let program = site.program().await;
    let student_wire = |group: usize| {
        program.groups[group].inputs.iter().position(|input| (input.place, input.index) == (1, bit_of(&uni, "student")))
    };
    let reads_gov = |group: &usize| program.groups[*group].inputs.iter().any(|input| input.place == 0);
    let target = (0..program.groups.len()).find(|group| !reads_gov(group)).unwrap();
    let shared = (0..program.groups.len()).find(|group| reads_gov(group) && student_wire(*group).is_some()).unwrap();

    for attack in ["the other group's offset", "the XOR of the ciphertexts", "the true offset"] {
        let [straight, flipped] = forged.each_ref().map(|key| key.project(&program.indices()[0]).unwrap());
        let mut selection = site.force(&[&honest, &from_uni]).await;
        selection.keys = vec![straight, from_uni.key.project(&program.indices()[1]).unwrap()];
        let cheat = site.cheat(selection).await.unwrap();
        let mut groups = open_groups(&cheat, [&cheat.keys[0], &cheat.keys[1]]).await;
        let opposite = open_groups(&cheat, [&flipped, &cheat.keys[1]]).await;

        let garbled = crate::handshake::Garbled::from_seed(&program, &cheat.seed).await;
        let true_offset = |group: usize| garbled.groups[group].inputs[0][0] ^ garbled.groups[group].inputs[0][1];
        let gov_wire = program.groups[shared].inputs.iter().position(|input| input.place == 0).unwrap();
        let learned = groups[shared].labels[gov_wire] ^ opposite[shared].labels[gov_wire];
        assert_eq!(learned.to_bytes(), true_offset(shared).to_bytes());

        let difference = |group: usize| {
            let halves = groups[group].sealed[student_wire(group).unwrap()];
            halves.as_chunks().0.iter().fold(Label::default(), |sum, half| sum ^ Label::from_bytes(*half))
        };
        let offset = match attack {
            "the other group's offset" => learned,
            "the XOR of the ciphertexts" => learned ^ difference(shared) ^ difference(target),
            _ => true_offset(target),
        };
        let wire = student_wire(target).unwrap();
        groups[target].labels[wire] = groups[target].labels[wire] ^ offset;
        groups[target].bits[wire] = 1.into();

        let mut outputs = Vec::new();
        for (group, Opened { garbled, labels, bits, .. }) in program.groups.iter().zip(&groups) {
            outputs.extend(abke_garble::evaluate(group.plan(), garbled, labels, bits).await.unwrap().to_bytes());
        }
        assert_eq!(cheat.prove(&outputs).is_ok(), attack == "the true offset", "{attack}");
    }
}

#[test]
fn one_issuer_cannot_speak_for_another_with_elh() {
    in_each_version(one_issuer_cannot_speak_for_another::<Elh<Bls12_381>>);
}

#[test]
fn one_issuer_cannot_speak_for_another_with_ibe() {
    in_each_version(one_issuer_cannot_speak_for_another::<Ibe<Bn254>>);
}
