//! nextpnr's chip database: packed little-endian records, with pointers relative to themselves.

use crate::chip::Point;

/// A list in a record: where its pointer and length are, and the size of an item.
#[derive(Clone, Copy)]
pub struct List(usize, usize);

// In the chip's record.
pub const TILE_TYPES: List = List(16, 24);
pub const TYPE_OF_TILE: List = List(24, 4);
pub const SPEED_GRADES: List = List(72, 16);
// In a speed grade's.
pub const SWITCH_CLASSES: List = List(8, 16);
// In a tile type's.
pub const WIRES: List = List(8, 32);
pub const SWITCHES: List = List(16, 20);
// In a wire's.
pub const UPHILL: List = List(8, 8);
pub const DOWNHILL: List = List(16, 8);

/// Fields are byte offsets. What lies outside the file reads as 0.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Record<'a> {
    pub fn root(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }.follow(0)
    }

    fn rest(self, field: usize) -> &'a [u8] {
        self.bytes.get(self.at.wrapping_add(field)..).unwrap_or_default()
    }

    pub fn int(self, field: usize) -> i32 {
        self.rest(field).first_chunk().map_or(0, |bytes| i32::from_le_bytes(*bytes))
    }

    pub fn short(self, field: usize) -> i16 {
        self.rest(field).first_chunk().map_or(0, |bytes| i16::from_le_bytes(*bytes))
    }

    pub fn point(self, field: usize) -> Point {
        Point { x: self.short(field).into(), y: self.short(field + 2).into() }
    }

    pub fn text(self, field: usize) -> &'a str {
        let text = self.follow(field).rest(0).split(|&byte| byte == 0).next();
        text.and_then(|text| str::from_utf8(text).ok()).unwrap_or_default()
    }

    pub fn item(self, List(field, size): List, index: usize) -> Self {
        Self { at: self.follow(field).at + size * index, ..self }
    }

    pub fn list(self, list: List) -> impl Iterator<Item = Self> {
        (0..self.int(list.0 + 4) as usize).map(move |index| self.item(list, index))
    }

    fn follow(self, field: usize) -> Self {
        Self { at: (self.at + field).wrapping_add_signed(self.int(field) as isize), ..self }
    }
}
