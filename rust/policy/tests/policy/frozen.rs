//! Compiler output is wire format. If one of these changes, old files stop opening and old clients stop logging in.

use abke_policy::login::Layout;
use abke_policy::tree::{self, Node};
use abke_wire::{Digest, Hash, Writer};
use serde_json::json;

use crate::support::{TODAY, access_tree, circuits, compile, every_type, for_encryption, values};

fn short(digest: Digest) -> String {
    digest[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn pin(write: impl FnOnce(&mut Writer)) -> String {
    short(Hash::new("abke v1 test pin").part(&Writer::collect(write)).finish())
}

const SHARED: [&str; 4] = [
    "a or (2 of (b, maybe, roles has audit) and x >= 3)",
    "born <= today - 18 years and land not in (DE) and home in (FR, 01)",
    "y between -9 and 6 and not z in (1, 2, 7) or x >= 0",
    "email in (\"é\", \"b\") and seen > now - 10 minutes and not roles has admin",
];

#[test]
fn circuits_are_pinned() {
    let login_only = [
        "x * y - 12 * z + y * y >= x + 7 and email != alias",
        "distance(place, point(52.52, 13.405)) <= 25 km",
        "half_adder(x, z) == 2",
    ];
    let digest = |text: &&str| short(compile(text, &every_type()).unwrap().digest());
    let mut digests: Vec<String> = SHARED.iter().chain(&login_only).map(digest).collect();
    digests.push(short(circuits().digest("half_adder").unwrap()));
    assert_eq!(
        digests,
        [
            "04e3fed53c507b79",
            "061f762646a4c35b",
            "3f820d6c8a91d093",
            "3cc69d3443a976d6",
            "7f4d032e2dd18038",
            "b817ee9faab458b4",
            "e88b1209199bfcab",
            "b3f84e96eba89c8e"
        ]
    );
}

fn write_node(node: &Node, writer: &mut Writer) {
    let (count, children) = match node {
        Node::Row(_) => (0, &Vec::new()),
        Node::All(children) => (children.len(), children),
        Node::Any(children) => (1, children),
        Node::Threshold(count, children) => (*count, children),
    };
    writer.count(count).list(children, |writer, child| write_node(child, writer));
}

#[test]
fn trees_are_pinned() {
    let digests = SHARED.map(|text| {
        let tree = access_tree(text, Some(&every_type())).unwrap();
        pin(|writer| write_node(&tree.root, writer.list(&tree.rows, |writer, row| _ = writer.bytes(row.as_bytes()))))
    });
    assert_eq!(digests, ["49044af9e7bb1713", "04553772628d748d", "c4eb0b3727bab10a", "d8df5fb2e92311a2"]);
}

#[test]
fn encodings_are_pinned() {
    let schema = every_type();
    let holder = json!({
        "a": true, "b": false, "x": 9, "y": -3, "odd name": 1, "land": "IN", "home": "01", "roles": ["two words", "admin"],
        "alias": "é", "born": "1961-07-04", "seen": "2030-01-01T12:00:00Z", "place": { "lat": -33.8568, "lon": 151.2153 },
    });
    let values = values(&schema, holder);
    let bits = Layout::new(&schema, true).unwrap().encode(&values, TODAY, Some(b"0123456789abcdef")).unwrap();
    let kept = values.keep(&["a", "b", "y", "land", "roles", "alias", "born", "seen"]);
    let held = tree::attributes(Some(&for_encryption(&schema)), &kept).unwrap();
    let digests = [
        pin(|writer| schema.write(writer)),
        pin(|writer| values.write(writer)),
        pin(|writer| _ = writer.list(&bits, |writer, &bit| _ = writer.bool(bit))),
        pin(|writer| _ = writer.list(&held, |writer, attribute| _ = writer.bytes(attribute.as_bytes()))),
    ];
    assert_eq!(digests, ["f7e73898df995db0", "8913bcb2b2e59fce", "765c8e6eab9ab8db", "1723d1d16be251b7"]);
}
