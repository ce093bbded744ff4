//! Writes what [`crate::Reader`] reads.

/// A growing byte string.
#[derive(Default)]
pub struct Writer(Vec<u8>);

impl Writer {
    /// An empty string.
    pub fn new() -> Self {
        Self::default()
    }

    /// The bytes that `write` writes.
    pub fn collect(write: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut writer = Self::new();
        write(&mut writer);
        writer.finish()
    }

    /// Bytes with no length before them.
    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    /// One byte.
    pub fn u8(&mut self, value: u8) -> &mut Self {
        self.raw(&[value])
    }

    /// Four bytes.
    pub fn u32(&mut self, value: u32) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    /// Eight bytes.
    pub fn u64(&mut self, value: u64) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    /// One byte, 0 or 1.
    pub fn bool(&mut self, value: bool) -> &mut Self {
        self.u8(value.into())
    }

    /// A count or a length. The limits keep each far below 2³².
    pub fn count(&mut self, count: usize) -> &mut Self {
        self.u32(count as u32)
    }

    /// Length-prefixed bytes.
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.count(bytes.len()).raw(bytes)
    }

    /// Length-prefixed UTF-8.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    /// A count, then each item.
    pub fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) -> &mut Self {
        self.count(items.len());
        items.iter().for_each(|item| write(self, item));
        self
    }

    /// A flag, then the item if there is one.
    pub fn option<T>(&mut self, item: Option<T>, write: impl FnOnce(&mut Self, T)) -> &mut Self {
        self.bool(item.is_some());
        if let Some(item) = item {
            write(self, item);
        }
        self
    }

    /// What has been written.
    pub fn finish(self) -> Vec<u8> {
        self.0
    }
}
