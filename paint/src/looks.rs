//! The table of what cells have beside their character, so that a cell holds only a number for it.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::atomic::{AtomicU64, Ordering};

use pterm_proto::view::Style;

/// About how many bytes a table may gain before it is first cleaned, and what an entry takes beside its text.
const MIN_GROWTH: usize = 1 << 20;
const ENTRY_BYTES: usize = 128;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CellLook {
    pub style: Style,
    /// The code points of a cluster after its first.
    pub marks: String,
}

/// Within one [generation](Looks::generation), equal looks have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LookId(u32);

impl LookId {
    pub const PLAIN: Self = Self(0);
}

pub struct Looks {
    looks: Vec<CellLook>,
    ids: HashMap<CellLook, LookId>,
    generation: u64,
    bytes: usize,
    /// The size after the last cleaning.
    live_bytes: usize,
}

impl Default for Looks {
    fn default() -> Self {
        static LAST_GENERATION: AtomicU64 = AtomicU64::new(0);
        let generation = LAST_GENERATION.fetch_add(1, Ordering::Relaxed) + 1;
        Self { looks: vec![CellLook::default()], ids: HashMap::new(), generation, bytes: 0, live_bytes: 0 }
    }
}

impl Looks {
    /// A number that no other table has, and that changes whenever ids do.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn of_style(&mut self, style: &Style) -> LookId {
        // The first few are the plain one and those of the status line, and hashing takes longer.
        let early = self.looks.iter().take(8).position(|look| look.style == *style && look.marks.is_empty());
        early.map_or_else(
            || self.add(CellLook { style: style.clone(), marks: String::new() }),
            |at| LookId(at as u32),
        )
    }

    pub fn add(&mut self, look: CellLook) -> LookId {
        if look == self[LookId::PLAIN] {
            return LookId::PLAIN;
        }
        *self.ids.entry(look).or_insert_with_key(|look| {
            self.bytes += ENTRY_BYTES + look.marks.len() + look.style.link.as_deref().map_or(0, str::len);
            self.looks.push(look.clone());
            LookId(self.looks.len() as u32 - 1)
        })
    }

    pub fn is_bloated(&self) -> bool {
        self.bytes > 4 * self.live_bytes + MIN_GROWTH
    }

    /// Keeps only the looks of `used`, which get new ids.
    pub fn retain<'a>(&mut self, used: impl Iterator<Item = &'a mut LookId>) {
        let old = std::mem::take(self);
        used.for_each(|id| *id = self.add(old[*id].clone()));
        self.live_bytes = self.bytes;
    }
}

impl Index<LookId> for Looks {
    type Output = CellLook;

    fn index(&self, id: LookId) -> &CellLook {
        &self.looks[id.0 as usize]
    }
}
