//! Reads untrusted bytes. Integers are big-endian, and no length is believed before its bytes are seen.

use crate::{Code, Error, Result};

/// A cursor that fails with `MALFORMED` instead of running off the end.
#[derive(Clone)]
pub struct Reader<'a> {
    rest: &'a [u8],
    subject: &'static str,
}

impl<'a> Reader<'a> {
    /// `subject` names the bytes in errors, as in "credential".
    pub fn new(bytes: &'a [u8], subject: &'static str) -> Self {
        Self { rest: bytes, subject }
    }

    /// A `MALFORMED` error about these bytes.
    pub fn malformed(&self, cause: &str) -> Error {
        Code::Malformed.error(format!("The {} is damaged: {cause}", self.subject))
    }

    /// The bytes not yet read.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Exactly `length` bytes.
    pub fn raw(&mut self, length: usize) -> Result<&'a [u8]> {
        let (head, rest) = self.rest.split_at_checked(length).ok_or_else(|| self.malformed("it is cut short"))?;
        self.rest = rest;
        Ok(head)
    }

    /// The bytes of `count` items of `size` bytes each.
    pub fn items(&mut self, count: usize, size: usize) -> Result<&'a [u8]> {
        self.raw(count.saturating_mul(size))
    }

    /// Exactly `N` bytes.
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.raw(N)?);
        Ok(array)
    }

    /// One byte.
    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    /// Four bytes.
    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    /// Eight bytes.
    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_be_bytes)
    }

    /// One byte that is 0 or 1.
    pub fn bool(&mut self) -> Result<bool> {
        match self.u8()? {
            byte @ (0 | 1) => Ok(byte == 1),
            _ => Err(self.malformed("a flag is neither 0 nor 1")),
        }
    }

    /// A count of items that follow. Each takes a byte at least, so the count is safe to allocate for.
    pub fn count(&mut self) -> Result<usize> {
        let count = self.u32()? as usize;
        if count > self.rest.len() {
            return Err(self.malformed("it is cut short"));
        }
        Ok(count)
    }

    /// Length-prefixed bytes.
    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.count()?;
        self.raw(length)
    }

    /// Length-prefixed UTF-8.
    pub fn text(&mut self) -> Result<&'a str> {
        core::str::from_utf8(self.bytes()?).map_err(|_| self.malformed("its text is not UTF-8"))
    }

    /// A count of at most `max`, then that many items.
    pub fn list<T>(&mut self, max: usize, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.count()?;
        if count > max {
            return Err(self.malformed(&format!("a list has more than {max} items")));
        }
        (0..count).map(|_| item(self)).collect()
    }

    /// A flag, then an item if it is set.
    pub fn option<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.bool()? { item(self).map(Some) } else { Ok(None) }
    }

    /// Refuses trailing bytes.
    pub fn finish(self) -> Result<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.malformed("it has extra bytes at its end")) }
    }
}
