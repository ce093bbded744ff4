//! What an offer carries from version 2 on: `list(u32 number ‖ bytes body)`, with the numbers strictly ascending.

use abke_wire::{Code, Reader, Result, Writer};

use super::Membership;
use super::offer::MOST_ITEMS;
use crate::pseudonym::Scope;

const PAGES: u32 = 1;
const PSEUDONYM: u32 = 2;
const REVOCATION_LISTS: u32 = 3;

/// An offer's extensions. One that would say nothing is not sent.
#[derive(Clone, Default)]
pub struct Extensions {
    /// The origins of the pages that may relay this login to a wallet, beside each audience's own.
    pub pages: Vec<String>,
    /// The request for a pseudonym, and the revocation lists.
    pub membership: Membership,
    /// The first number that a reader did not know.
    pub(super) unknown: Option<u32>,
}

impl Extensions {
    pub(super) fn write(&self, writer: &mut Writer) {
        let mut bodies = Vec::new();
        if !self.pages.is_empty() {
            let pages = Writer::collect(|writer| _ = writer.list(&self.pages, |writer, page| _ = writer.text(page)));
            bodies.push((PAGES, pages));
        }
        if let Some(scope) = &self.membership.pseudonym {
            bodies.push((PSEUDONYM, Writer::collect(|writer| scope.write(writer))));
        }
        if !self.membership.lists.is_empty() {
            bodies.push((REVOCATION_LISTS, Writer::collect(|writer| self.membership.write_lists(writer))));
        }
        writer.list(&bodies, |writer, (number, body)| _ = writer.u32(*number).bytes(body));
    }

    pub(super) fn read(reader: &mut Reader) -> Result<Self> {
        let bodies = reader.list(MOST_ITEMS, |reader| Ok((reader.u32()?, reader.bytes()?)))?;
        if !bodies.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(reader.malformed("its extensions are not in ascending order"));
        }
        let mut extensions = Self::default();
        for (number, body) in bodies {
            let mut reader = Reader::new(body, "offer's extension");
            match number {
                PAGES => extensions.pages = reader.list(MOST_ITEMS, |reader| Ok(reader.text()?.to_owned()))?,
                PSEUDONYM => extensions.membership.pseudonym = Some(Scope::read(&mut reader)?),
                REVOCATION_LISTS => extensions.membership.lists = Membership::read_lists(&mut reader)?,
                _ => {
                    extensions.unknown.get_or_insert(number);
                    continue;
                }
            }
            reader.finish()?;
        }
        Ok(extensions)
    }

    /// An extension may change what a login shows, so none can be ignored.
    pub(super) fn check_known(&self) -> Result<()> {
        self.unknown.map_or(Ok(()), |number| {
            let message =
                format!("The server's offer has extension {number}, which is new to this client. Upgrade abke");
            Err(Code::UnsupportedVersion.error(message))
        })
    }
}
