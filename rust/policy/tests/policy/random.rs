//! Seeded policies and holders for `every_type`.

use abke_policy::{Schema, Values};
use abke_wire::Rng;
use serde_json::json;

use crate::support::values;

const ORDERS: [&str; 4] = ["<", "<=", ">", ">="];
const OPERATORS: [&str; 7] = ["<", "<=", ">", ">=", "==", "!=", ":"];
const DATES: [&str; 5] = ["1900-01-01", "1969-12-31", "2014-02-28", "2014-03-01", "2200-12-31"];
const TIMES: [&str; 4] =
    ["1970-01-01T00:00:00Z", "2032-02-29T11:50:00Z", "2032-02-29T12:49:59+01:00", "2200-12-31T23:59:59Z"];
const LANDS: [&str; 5] = ["DE", "FR", "IN", "a", "01"];
const ROLES: [&str; 3] = ["admin", "audit", "two words"];
const TEXTS: [&str; 3] = ["", "jo@example.org", "\u{202e}é\""];

pub struct Random {
    pub rng: Rng,
    /// Whether to write what only a login can express.
    pub is_login: bool,
}

impl Random {
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.below(items.len())]
    }

    fn quoted(&mut self, items: &[&str]) -> String {
        json!(self.pick(items)).to_string()
    }

    fn several(&mut self, separator: &str, item: &dyn Fn(&mut Self) -> String) -> (usize, String) {
        let items: Vec<String> = (0..=self.rng.below(4)).map(|_| item(self)).collect();
        (items.len(), items.join(separator))
    }

    pub fn policy(&mut self, depth: usize) -> String {
        let inner = |random: &mut Self| random.policy(depth - 1);
        match self.rng.below(if depth == 0 { 1 } else { 7 }) {
            0 | 1 => self.test(),
            2 => format!("not {}", inner(self)),
            3 => format!("({})", self.several(" and ", &inner).1),
            4 => format!("({})", self.several(" || ", &inner).1),
            5 => format!("{} {} {}", inner(self), self.pick(&["AND", "or"]), inner(self)),
            _ => {
                let (count, terms) = self.several(", ", &inner);
                format!("{} of ({terms})", 1 + self.rng.below(count))
            }
        }
    }

    fn constant(&mut self) -> String {
        (self.rng.below(40) as i64 - 19).to_string()
    }

    fn number(&mut self, depth: usize) -> String {
        let inner = |random: &mut Self| random.number(depth - 1);
        match self.rng.below(if depth == 0 { 3 } else { 8 }) {
            0 | 1 => self.pick(&["x", "y", "z"]).into(),
            2 => self.constant(),
            3 => format!("-({})", inner(self)),
            4 => format!("half_adder({}, {})", self.pick(&["x", "z", "\"odd name\""]), self.pick(&["x", "5", "0"])),
            5 => format!("({})", inner(self)),
            _ => format!("{} {} {}", inner(self), self.pick(&["+", "-", "*"]), inner(self)),
        }
    }

    fn test(&mut self) -> String {
        let (operator, equality) = (self.pick(&OPERATORS), self.pick(&["==", "!="]));
        let (field, not) = (self.pick(&["x", "y", "z", "\"odd name\""]), self.pick(&["", "not "]));
        match self.rng.below(if self.is_login { 19 } else { 13 }) {
            0 | 1 => self.pick(&["a", "b", "maybe", "a", "b", "maybe", "true", "false"]).into(),
            2 => format!("{} {equality} {}", self.pick(&["a", "maybe"]), self.pick(&["true", "false"])),
            3 => format!("{field} {operator} {}", self.constant()),
            4 => format!("{} * 2 {operator} {}", self.constant(), self.pick(&["x", "y", "3"])),
            5 => format!("{field} {not}between {} and {}", self.constant(), self.constant()),
            6 => format!("{field} {not}in ({})", self.several(", ", &Self::constant).1),
            7 => format!("{} {equality} {}", self.pick(&["land", "home"]), self.quoted(&LANDS)),
            8 => format!("land {not}in ({})", self.several(", ", &|random| random.quoted(&LANDS)).1),
            9 => format!("roles has {}", self.quoted(&ROLES)),
            10 => format!("email in ({})", self.several(", ", &|random| random.quoted(&TEXTS)).1),
            11 => format!("born {operator} {}", self.pick(&[&DATES[..], &["today - 18 years", "1800-01-01"]].concat())),
            12 => format!("seen {operator} {}", self.pick(&[&TIMES[..], &["now - 10 minutes"]].concat())),
            13 => format!("email {equality} {}", self.pick(&["alias", "\"\""])),
            14 => self.pick(&["land == home", "a != maybe", "home != land"]).into(),
            15 => {
                format!("distance(place, point(52.5, 13.4)) {} {}", self.pick(&ORDERS), self.pick(&["9 km", "900 km"]))
            }
            16 => format!("{} {not}between {} and {}", self.number(2), self.number(1), self.number(1)),
            _ => format!("{} {operator} {}", self.number(3), self.number(2)),
        }
    }

    pub fn holder(&mut self, schema: &Schema) -> Values {
        let roles: Vec<&str> = ROLES.into_iter().filter(|_| self.pick(&[true, false])).collect();
        let mut below = |bound| self.rng.below(bound) as i64;
        let mut json = json!({
            "a": below(2) == 0, "b": below(2) == 0, "maybe": below(2) == 0,
            "x": below(16), "y": below(32) - 16, "z": below(8), "odd name": below(2),
            "land": self.pick(&LANDS), "home": self.pick(&LANDS), "roles": roles,
            "email": self.pick(&TEXTS), "alias": self.pick(&TEXTS), "born": self.pick(&DATES), "seen": self.pick(&TIMES),
        });
        if self.is_login {
            json["place"] = json!({ "lat": self.pick(&[52.52, 48.85, -90.0]), "lon": self.pick(&[13.405, 2.35]) });
        }
        // A delegated key may lack any field. A login is refused before its circuit runs if one is dropped.
        for field in schema.fields().iter().filter(|field| field.optional || !self.is_login) {
            if self.rng.below(4) == 0 {
                json[&field.name] = json!(null);
            }
        }
        values(schema, json)
    }
}
