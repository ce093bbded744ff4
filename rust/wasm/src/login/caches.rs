//! What an instance keeps between calls to save work. Each cache is bounded in bytes.

use core::cell::RefCell;
use std::rc::Rc;
use std::thread::LocalKey;

use abke_circuit::Bristol;
use abke_exchange::ase::{Ase, Elh, Ibe};
use abke_exchange::handshake::Garbled;
use abke_exchange::revocation::RevocationList;
use abke_exchange::{Compiler, Credential, Keyring, Program};
use abke_policy::login::Circuits;
use abke_wire::{Cache, Data, Digest, Hash, Result};

use crate::SelectedCurve;

const MIB: usize = 1 << 20;
const KEYS_BYTES: usize = 128 * MIB;
const CREDENTIALS_BYTES: usize = 128 * MIB;
const CIRCUITS_BYTES: usize = 256 * MIB;
const PROGRAMS_BYTES: usize = 256 * MIB;
const LISTS_BYTES: usize = 32 * MIB;
const POOLS_BYTES: usize = 64 * MIB;

type Credentials<A> = RefCell<Cache<Rc<Credential<A>>>>;
type Pool = Rc<RefCell<Vec<Garbled>>>;

thread_local! {
    static KEYRING: Rc<Keyring<SelectedCurve>> = Rc::new(Keyring::new(KEYS_BYTES));
    static COMPILER: Rc<Compiler> = Rc::new(Compiler::new(PROGRAMS_BYTES));
    static ELH_CREDENTIALS: Credentials<Elh<SelectedCurve>> = const { RefCell::new(Cache::new(CREDENTIALS_BYTES)) };
    static IBE_CREDENTIALS: Credentials<Ibe<SelectedCurve>> = const { RefCell::new(Cache::new(CREDENTIALS_BYTES)) };
    static CIRCUITS: RefCell<Cache<Rc<Bristol>>> = const { RefCell::new(Cache::new(CIRCUITS_BYTES)) };
    static LISTS: RefCell<Cache<Rc<RevocationList>>> = const { RefCell::new(Cache::new(LISTS_BYTES)) };
    static POOLS: RefCell<Cache<Pool>> = const { RefCell::new(Cache::new(POOLS_BYTES)) };
}

/// A scheme for logins, on this module's curve.
pub trait LoginScheme: Ase<Curve = SelectedCurve> {
    const CREDENTIALS: &LocalKey<Credentials<Self>>;
}

impl LoginScheme for Elh<SelectedCurve> {
    const CREDENTIALS: &LocalKey<Credentials<Self>> = &ELH_CREDENTIALS;
}

impl LoginScheme for Ibe<SelectedCurve> {
    const CREDENTIALS: &LocalKey<Credentials<Self>> = &IBE_CREDENTIALS;
}

pub fn keyring() -> Rc<Keyring<SelectedCurve>> {
    KEYRING.with(Rc::clone)
}

pub fn compiler() -> Rc<Compiler> {
    COMPILER.with(Rc::clone)
}

/// A credential that TypeScript holds, and so has been verified.
pub async fn credential<A: LoginScheme>(stored: &[u8]) -> Result<Rc<Credential<A>>> {
    match A::CREDENTIALS.with_borrow_mut(|cache| cache.get(&credential_digest(stored))) {
        Some(known) => Ok(known),
        None => Ok(keep_credential(stored, Credential::reload(stored, &keyring()).await?)),
    }
}

fn credential_digest(stored: &[u8]) -> Digest {
    Hash::new("abke v1 credential cache").part(stored).finish()
}

/// Remembers a verified credential, so that a login need not read it again.
pub fn keep_credential<A: LoginScheme>(stored: &[u8], credential: Credential<A>) -> Rc<Credential<A>> {
    let credential = Rc::new(credential);
    // It has two tables, and keeps its issuer's key alive.
    let weight = MIB / 2 + 4 * stored.len() + credential.issuer().master().weight();
    A::CREDENTIALS.with_borrow_mut(|cache| cache.insert(credential_digest(stored), credential.clone(), weight));
    credential
}

/// A server's list. Every login that waits for its visitor holds one, so they must all hold the same.
pub fn list<A: LoginScheme>(stored: &[u8]) -> Result<Rc<RevocationList>> {
    let digest = Hash::new("abke v2 list cache").part(stored).finish();
    if let Some(known) = LISTS.with_borrow_mut(|cache| cache.get(&digest)) {
        return Ok(known);
    }
    let list = Rc::new(RevocationList::from_stored(stored, A::SUITE)?);
    LISTS.with_borrow_mut(|cache| cache.insert(digest, list.clone(), 1024 + stored.len()));
    Ok(list)
}

/// The call's circuits, unless one has come without its text and is not known by its number.
pub async fn circuits(list: &Data) -> Result<Option<Circuits>> {
    let mut circuits = Circuits::default();
    for entry in list.optional().map_or(Ok(&[][..]), Data::items)? {
        let name = entry.get("name").text()?;
        let key: Digest = Hash::new("abke v1 circuit cache").number(entry.get("number").integer()? as u64).finish();
        let circuit = match (CIRCUITS.with_borrow_mut(|cache| cache.get(&key)), entry.get("text").optional()) {
            (Some(circuit), _) => circuit,
            (None, None) => return Ok(None),
            (None, Some(text)) => {
                let circuit = Circuits::parse(name, text.text()?).await?;
                CIRCUITS.with_borrow_mut(|cache| cache.insert(key, circuit.clone(), circuit.weight()));
                circuit
            }
        };
        circuits.insert(name, circuit)?;
    }
    Ok(Some(circuits))
}

fn pool(program: &Program) -> Option<Pool> {
    POOLS.with_borrow_mut(|pools| pools.get(program.digest()))
}

/// Whether the program's pool could take one more garbling, and hold no more than `size`.
pub fn pool_has_room(program: &Program, size: usize) -> bool {
    let held = pool(program).map_or(0, |pool| pool.borrow().len());
    held < size.min(POOLS_BYTES / program.garbling_weight())
}

pub fn add_to_pool(program: &Program, garbled: Garbled) {
    let pool = pool(program).unwrap_or_default();
    pool.borrow_mut().push(garbled);
    let weight = pool.borrow().len() * program.garbling_weight();
    POOLS.with_borrow_mut(|pools| pools.insert(*program.digest(), pool, weight));
}

/// Moves a garbling out of the pool.
pub fn take_from_pool(program: &Program) -> Option<Garbled> {
    pool(program)?.borrow_mut().pop()
}
